add_library(tillonce-salvage OBJECT check.c geometry.c rescue.c salvage.c scan.c target.c)
target_include_directories(tillonce-salvage PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
