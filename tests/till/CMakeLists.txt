python_test(till test_keys IMPORTS server ENVIRONMENT TILLONCE_BIN=$<TARGET_FILE_DIR:tillonce-till>)
