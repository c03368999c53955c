# Only the tests build this, against an emulated board.
add_library(tillonce-template OBJECT clock.c entropy.c storage.c transport.c)
target_include_directories(tillonce-template PUBLIC . ${PROJECT_SOURCE_DIR}/include)
