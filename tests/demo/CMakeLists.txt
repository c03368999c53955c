find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME demo COMMAND Python3::Interpreter -B -m unittest test_demo
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(demo PROPERTIES TIMEOUT 600 ENVIRONMENT
    "TILLONCE=$<TARGET_FILE:tillonce-cli>;TILLONCE_SERVER=$<TARGET_FILE:tillonce-server>")
