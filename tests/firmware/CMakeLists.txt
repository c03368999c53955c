# tests/suites/firmware builds this folder for each processor and each Mbed TLS.
add_executable(tour tour.c tour_ports.c ${PROJECT_SOURCE_DIR}/sdk/words/words.c)
target_compile_definitions(tour PRIVATE _DEFAULT_SOURCE)
target_link_libraries(tour PRIVATE tillonce-flash
                      $<IF:${hosted},tillonce-core,tillonce-firmware>)

if(TARGET kiosk.elf)
    include(chip.cmake)
elseif(TARGET tillonce-https-link)
    include(link.cmake)
elseif(NOT TILLONCE_LINUX)
    # The tests that need only the portable parts.
    foreach(folder support core powercut journal json simulator)
        add_subdirectory(../${folder} ${folder})
    endforeach()
endif()
