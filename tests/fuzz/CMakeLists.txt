# Only tests/fuzz/run links these, with Clang. Every other build compiles them, so they cannot rot.
add_library(fuzz-harness OBJECT answers.c input.c journal.c journal_image.c json.c terminal.c)
target_link_libraries(fuzz-harness PRIVATE tillonce-json-oracle ZLIB::ZLIB)

if(TILLONCE_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_json json.c input.c)
    add_executable(fuzz_answers answers.c input.c terminal.c)
    add_executable(fuzz_journal journal.c journal_image.c input.c terminal.c)
    foreach(fuzzer fuzz_json fuzz_answers fuzz_journal)
        target_link_libraries(${fuzzer} PRIVATE tillonce-json-oracle ZLIB::ZLIB)
        target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    endforeach()
endif()
