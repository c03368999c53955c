add_executable(print_errors print_errors.c)
target_link_libraries(print_errors PRIVATE tillonce-words)
target_include_directories(print_errors PRIVATE ${PROJECT_SOURCE_DIR}/include)

python_test(docs test_manual
            ENVIRONMENT CC=${CMAKE_C_COMPILER} TILLONCE_BIN=$<TARGET_FILE_DIR:print_errors>)
python_test(docs_chains test_chain_samples IMPORTS server
            ENVIRONMENT TILLONCE_BIN=$<TARGET_FILE_DIR:print_errors>)
