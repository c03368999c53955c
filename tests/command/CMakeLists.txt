find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(suite checkout chains records usage input store terminal https processes)
    add_test(NAME command_${suite} COMMAND Python3::Interpreter -B parallel.py test_${suite}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(command_${suite} PROPERTIES TIMEOUT 600 ENVIRONMENT
        "TILLONCE_COMMAND=$<TARGET_FILE:tillonce-cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endforeach()
