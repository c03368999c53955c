add_library(tillonce-self-test OBJECT self_test.c)
target_include_directories(tillonce-self-test
                           PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
