find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

add_library(tillonce-json-oracle STATIC oracle.c)
target_include_directories(tillonce-json-oracle PUBLIC . ../support ${PROJECT_SOURCE_DIR}/sdk)
target_link_libraries(tillonce-json-oracle PUBLIC tillonce-core PkgConfig::JANSSON)
