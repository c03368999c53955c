find_package(SQLite3 REQUIRED)
add_executable(powercut_history disk.c sweep.c)
target_compile_definitions(powercut_history PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
# SQLite and the ports fix their signatures.
target_compile_options(powercut_history PRIVATE -Wno-unused-parameter)
target_link_libraries(powercut_history PRIVATE tillonce-static tillonce-medium SQLite::SQLite3
                      ZLIB::ZLIB)
add_test(NAME powercut_history COMMAND powercut_history 7)
set_tests_properties(powercut_history PROPERTIES TIMEOUT 900)
