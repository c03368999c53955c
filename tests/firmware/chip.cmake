set(kiosk ${PROJECT_SOURCE_DIR}/examples/kiosk)
target_sources(tour PRIVATE ${kiosk}/gauge.c)
target_include_directories(tour PRIVATE ${kiosk})
target_compile_definitions(tour PRIVATE TOUR_PAINTS)
target_link_libraries(tour PRIVATE kiosk-chip)

function(kiosk_variant name replaced)
    add_executable(kiosk-${name}.elf kiosk_variants.c)
    target_link_libraries(kiosk-${name}.elf PRIVATE kiosk-program tillonce-firmware tillonce-flash)
    target_link_options(kiosk-${name}.elf PRIVATE LINKER:--wrap=${replaced})
endfunction()

kiosk_variant(headerless tillonce_exchange_header)
kiosk_variant(unmarked tillonce_core_begin_fulfilment)
