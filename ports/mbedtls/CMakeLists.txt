# Adds the seal to the Linux libraries. CMAKE_PREFIX_PATH selects another Mbed TLS. Firmware compiles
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

add_library(tillonce-seal OBJECT seal.c ../posix/seal_file.c)
set_target_properties(tillonce-seal PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(tillonce-seal PRIVATE _DEFAULT_SOURCE TILLONCE_SEAL_PTHREADS)
target_include_directories(tillonce-seal PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(tillonce-seal SYSTEM PRIVATE ${MBEDTLS_INCLUDE_DIR})

get_filename_component(name ${MBEDTLS_CRYPTO_LIBRARY} NAME_WE)
string(REGEX REPLACE "^lib" "" name ${name})
foreach(library tillonce tillonce-static)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:tillonce-seal>)
    target_compile_definitions(${library} INTERFACE TILLONCE_HAS_SEAL)
    target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:${MBEDTLS_CRYPTO_LIBRARY}>
                          $<INSTALL_INTERFACE:${name}>)
endforeach()
set(pc_seal_library " -l${name}" PARENT_SCOPE)
