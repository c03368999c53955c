function(storage_test name)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE tillonce-medium PkgConfig::CMOCKA ${ARGN})
    add_test(NAME ${name} COMMAND test_${name})
endfunction()

storage_test(medium)
storage_test(flash_port)
storage_test(self_test tillonce-self-test)
storage_test(journal tillonce-test-till)
storage_test(mount tillonce-test-till ZLIB::ZLIB)

add_subdirectory(${PROJECT_SOURCE_DIR}/ports/template template)
storage_test(template tillonce-template tillonce-core)
