if(NOT TILLONCE_SEAL)
    return()
endif()

add_executable(test_seal test_seal.c)
target_include_directories(test_seal SYSTEM PRIVATE ${MBEDTLS_INCLUDE_DIR})
target_link_libraries(test_seal PRIVATE tillonce-shop)
target_link_options(test_seal PRIVATE LINKER:--wrap=psa_hash_abort)
add_test(NAME seal COMMAND test_seal)
set_tests_properties(seal PROPERTIES LABELS threads)

python_test(seal_key test_seal_key PARALLEL IMPORTS salvage command)
