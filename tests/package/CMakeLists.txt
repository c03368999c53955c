# `tests/run package` builds these against installed libraries. Here they get warnings and lint.
add_library(package-programs OBJECT core_only.c own_link.c plain_http.c)
target_compile_definitions(package-programs PRIVATE _GNU_SOURCE)
target_include_directories(package-programs PRIVATE ${PROJECT_SOURCE_DIR}/include)
