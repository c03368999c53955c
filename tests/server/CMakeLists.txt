find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Further arguments go to unittest.
function(server_test suite)
    add_test(NAME server_${suite} COMMAND Python3::Interpreter -B -m unittest ${ARGN} test_${suite}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(server_${suite} PROPERTIES TIMEOUT 600
                         ENVIRONMENT TILLONCE_SERVER=$<TARGET_FILE:tillonce-server>)
endfunction()

foreach(suite protocol operations recovery startup)
    server_test(${suite})
endforeach()
# The rest of these wait on timers, so they are left to tests/suites/stores.
server_test(provider -k test_kill -k charged_once)
set_tests_properties(server_operations server_recovery server_provider PROPERTIES LABELS threads)

add_executable(library_till library_till.c)
target_link_libraries(library_till PRIVATE tillonce-static)
