find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME till COMMAND Python3::Interpreter -B -m unittest test_keys
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(till PROPERTIES TIMEOUT 600 ENVIRONMENT
    "TILLONCE_BIN=$<TARGET_FILE_DIR:tillonce-till>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/server")
