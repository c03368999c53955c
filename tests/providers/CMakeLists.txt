find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(tests ${PROJECT_SOURCE_DIR}/tests)
set(environment TILLONCE_COMMAND=$<TARGET_FILE:tillonce-cli>
    TILLONCE_SERVER=$<TARGET_FILE:tillonce-server>
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${tests}/support:${tests}/server)
foreach(suite files check_server)
    add_test(NAME providers_${suite}
             COMMAND Python3::Interpreter -B ${tests}/command/parallel.py test_${suite})
    set_tests_properties(providers_${suite} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
