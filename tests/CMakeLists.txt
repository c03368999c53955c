add_subdirectory(support)
add_subdirectory(server)
add_subdirectory(proxy)
add_subdirectory(journal)
