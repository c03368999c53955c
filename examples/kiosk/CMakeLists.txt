# KIOSK_MBEDTLS is the source folder of Mbed TLS 3.6. `examples/kiosk/run` fetches it.
file(GLOB mbedtls_sources ${KIOSK_MBEDTLS}/library/*.c)
add_library(kiosk-mbedtls STATIC ${mbedtls_sources})
target_include_directories(kiosk-mbedtls SYSTEM PUBLIC ${KIOSK_MBEDTLS}/include)
target_compile_definitions(kiosk-mbedtls PUBLIC
    MBEDTLS_CONFIG_FILE="${CMAKE_CURRENT_SOURCE_DIR}/tls_config.h")
# Link-time optimisation drops 4 KB that a client never reaches.
target_compile_options(kiosk-mbedtls PRIVATE -w -flto)
target_link_options(kiosk-mbedtls INTERFACE -flto=auto)
target_link_libraries(tillonce-https PUBLIC kiosk-mbedtls)

# picolibc's start-up code and linker script, on as much of the board as a small chip would have.
add_library(kiosk-chip INTERFACE)
target_link_options(kiosk-chip INTERFACE
    --oslib=semihost --crt0=semihost -DPICOLIBC_INTEGER_PRINTF_SCANF
    LINKER:--defsym=__flash=0,--defsym=__flash_size=256K
    LINKER:--defsym=__ram=0x20000000,--defsym=__ram_size=64K,--defsym=__stack_size=6K
    -Tpicolibc.ld)

string(TIMESTAMP built_at %s UTC)
set(KIOSK_BUILT_AT ${built_at} CACHE STRING "Unix seconds that have surely passed")
add_library(kiosk-program OBJECT board.c gauge.c main.c modem.c network.c nor.c panel.c vending.c
            ${PROJECT_SOURCE_DIR}/sdk/words/words.c)
target_compile_definitions(kiosk-program PRIVATE _DEFAULT_SOURCE KIOSK_BUILT_AT=${KIOSK_BUILT_AT}U)
target_link_libraries(kiosk-program PUBLIC kiosk-chip tillonce-https)

add_executable(kiosk.elf)
target_link_libraries(kiosk.elf PRIVATE kiosk-program tillonce-firmware tillonce-flash)
target_link_options(kiosk.elf PRIVATE LINKER:-Map=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kiosk.map)
