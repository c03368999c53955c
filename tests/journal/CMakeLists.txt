find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(storage_test name)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE tillonce-medium PkgConfig::CMOCKA ${ARGN})
    add_test(NAME ${name} COMMAND test_${name})
endfunction()

storage_test(medium)
storage_test(flash_port)
storage_test(self_test tillonce-self-test)

add_subdirectory(${PROJECT_SOURCE_DIR}/ports/template template)
