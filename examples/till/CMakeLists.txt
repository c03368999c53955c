add_executable(tillonce-till ledger.c main.c money.c sale.c)
target_compile_definitions(tillonce-till PRIVATE _DEFAULT_SOURCE)
target_include_directories(tillonce-till SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(tillonce-till PRIVATE tillonce-static CURL::libcurl ${JANSSON_LIBRARY})
