add_library(tillonce-test-till STATIC families.c geometries.c ledger.c shift.c till.c till_network.c
                                      till_upkeep.c version_1.c)
target_compile_definitions(tillonce-test-till PRIVATE _GNU_SOURCE)
target_include_directories(tillonce-test-till PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tillonce-test-till PUBLIC tillonce-medium tillonce-key-server tillonce-core
                      PRIVATE tillonce-upkeep ZLIB::ZLIB)

add_executable(powercut sweep.c)
target_compile_definitions(powercut PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(powercut PRIVATE tillonce-test-till)

add_executable(single_byte single_byte.c)
target_link_libraries(single_byte PRIVATE tillonce-test-till)

# Slices that are quick under the sanitizers. The proof suite runs both programs with --full.
function(powercut_slice name geometry cuts)
    add_test(NAME powercut_${name} COMMAND powercut ${geometry} 0 ${cuts})
    add_test(NAME powercut_upgrade_${name} COMMAND powercut --upgrade ${geometry} 0 300)
    set_tests_properties(powercut_${name} powercut_upgrade_${name} PROPERTIES TIMEOUT 900)
endfunction()

powercut_slice(two_sectors 2x4K-unit8-ecc 3000)
powercut_slice(small_sectors 24x512-unit1 1000)
powercut_slice(zero_blank 10x2K-unit16-ecc-zero 1000)
powercut_slice(large_units 6x4K-unit256-ecc 3000)
powercut_slice(file file-4x8K-unit512 3000)

add_test(NAME single_byte_flash COMMAND single_byte 2x4K-unit8-ecc)
add_test(NAME single_byte_file COMMAND single_byte file-2x8K-unit512)
