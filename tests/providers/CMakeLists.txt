find_package(CURL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

set(tests ${PROJECT_SOURCE_DIR}/tests)

# The simulator's dialects word the providers' answers. provider_server.c defines all that the rig
# asks of a server, so the linker leaves the rig's own out.
file(GLOB dialects CONFIGURE_DEPENDS ${tests}/simulator/dialects/*.c)
add_executable(test_providers_courses courses.c provider_server.c ${tests}/simulator/dialects.c
               ${dialects})
add_executable(test_providers_answers answers.c)
add_executable(test_providers_rewrite rewrite.c)
foreach(topic courses answers rewrite)
    target_compile_definitions(test_providers_${topic} PRIVATE _DEFAULT_SOURCE)
    target_link_libraries(test_providers_${topic} PRIVATE tillonce-rig tillonce-static
                          PkgConfig::JANSSON CURL::libcurl)
    add_test(NAME providers_${topic} COMMAND test_providers_${topic})
endforeach()

set(environment TILLONCE_COMMAND=$<TARGET_FILE:tillonce-cli>
    TILLONCE_SERVER=$<TARGET_FILE:tillonce-server>
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${tests}/support:${tests}/server)
foreach(suite files check_server)
    add_test(NAME providers_${suite}
             COMMAND Python3::Interpreter -B ${tests}/command/parallel.py test_${suite})
    set_tests_properties(providers_${suite} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()
