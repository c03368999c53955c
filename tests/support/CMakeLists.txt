add_library(tillonce-medium STATIC medium.c medium_file.c medium_nor.c)
target_include_directories(tillonce-medium PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tillonce-medium PUBLIC tillonce-flash)
