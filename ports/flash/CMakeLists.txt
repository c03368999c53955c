add_library(tillonce-flash OBJECT flash.c)
target_include_directories(tillonce-flash PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
