add_library(tillonce-shop STATIC bench.c shop.c)
target_compile_definitions(tillonce-shop PUBLIC _GNU_SOURCE)
target_include_directories(tillonce-shop PUBLIC .)
target_link_libraries(tillonce-shop PUBLIC tillonce-static tillonce-medium tillonce-key-server
                      PkgConfig::CMOCKA)

foreach(name salvage damage)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE tillonce-shop)
    add_test(NAME ${name} COMMAND test_${name})
endforeach()

python_test(recovery test_recovery PARALLEL IMPORTS command)
