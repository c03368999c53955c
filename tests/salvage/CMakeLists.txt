find_package(PkgConfig REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(tillonce-shop STATIC bench.c shop.c)
target_compile_definitions(tillonce-shop PUBLIC _GNU_SOURCE)
target_include_directories(tillonce-shop PUBLIC . ${PROJECT_SOURCE_DIR}/sdk)
target_link_libraries(tillonce-shop PUBLIC tillonce-static tillonce-medium PkgConfig::CMOCKA)

foreach(name salvage damage)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE tillonce-shop)
    add_test(NAME ${name} COMMAND test_${name})
endforeach()

# command_test(NAME [VARIABLE=VALUE...]) runs this folder's test_NAME.py with the command's rig.
function(command_test name)
    set(tests ${PROJECT_SOURCE_DIR}/tests)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${tests}/command/parallel.py test_${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set(environment TILLONCE_COMMAND=$<TARGET_FILE:tillonce-cli> ${ARGN}
        PYTHONPATH=.:${tests}/salvage:${tests}/command:${tests}/support)
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endfunction()

command_test(recovery)
