file(GLOB simulator_sources CONFIGURE_DEPENDS *.c)
add_executable(tillonce-simulator ${simulator_sources} ${PROJECT_SOURCE_DIR}/sdk/words/words.c)
target_compile_definitions(tillonce-simulator PRIVATE _DEFAULT_SOURCE)
target_link_libraries(tillonce-simulator PRIVATE tillonce-core tillonce-medium
                      tillonce-key-server tillonce-flash ZLIB::ZLIB)

add_test(NAME simulator COMMAND tillonce-simulator --checkouts 20000)
