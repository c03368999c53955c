# The seal of the Linux libraries. CMAKE_PREFIX_PATH selects another Mbed TLS. Firmware compiles
# seal.c with its own.
find_path(MBEDTLS_INCLUDE_DIR psa/crypto.h)
# From Mbed TLS 4 on, the crypto library has a name of its own.
find_library(MBEDTLS_CRYPTO_LIBRARY NAMES tfpsacrypto mbedcrypto NAMES_PER_DIR)
set(found OFF)
if(MBEDTLS_INCLUDE_DIR AND MBEDTLS_CRYPTO_LIBRARY)
    set(found ON)
endif()
option(TILLONCE_SEAL "Seal stores with Mbed TLS" ${found})
if(NOT TILLONCE_SEAL)
    message(STATUS "Skipped: sealing, which needs Mbed TLS and -DTILLONCE_SEAL=ON")
    return()
endif()
if(NOT found)
    message(FATAL_ERROR "TILLONCE_SEAL needs Mbed TLS 2.28 or later (Debian: libmbedtls-dev)")
endif()

add_library(tillonce-seal OBJECT mbedtls/seal.c posix/seal_file.c)
target_compile_definitions(tillonce-seal PRIVATE _DEFAULT_SOURCE TILLONCE_SEAL_PTHREADS)
