add_library(tillonce-medium STATIC medium.c medium_file.c medium_nor.c)
target_include_directories(tillonce-medium PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tillonce-medium PUBLIC tillonce-flash)

# Of the product it takes only the public types, and the profiles that its dialects name.
file(GLOB key_server_sources CONFIGURE_DEPENDS key_server/*.c key_server/dialects/*.c)
add_library(tillonce-key-server STATIC ${key_server_sources})
target_compile_definitions(tillonce-key-server PRIVATE _DEFAULT_SOURCE)
target_include_directories(tillonce-key-server PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tillonce-key-server PUBLIC tillonce-core)
