find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(suite protocol operations recovery startup)
    add_test(NAME server_${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(server_${suite} PROPERTIES TIMEOUT 600
                         ENVIRONMENT TILLONCE_SERVER=$<TARGET_FILE:tillonce-server>)
endforeach()
set_tests_properties(server_operations server_recovery PROPERTIES LABELS threads)
