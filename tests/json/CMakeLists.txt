add_library(tillonce-json-oracle STATIC oracle.c)
target_include_directories(tillonce-json-oracle PUBLIC . ../support)
target_link_libraries(tillonce-json-oracle PUBLIC tillonce-core PkgConfig::JANSSON)

add_executable(test_json test_json.c)
target_link_libraries(test_json PRIVATE tillonce-json-oracle tillonce-core PkgConfig::CMOCKA)
add_test(NAME json COMMAND test_json)

foreach(name cards card_rates header uuid)
    add_executable(test_${name} test_${name}.c)
    target_include_directories(test_${name} PRIVATE ../support)
    target_link_libraries(test_${name} PRIVATE tillonce-core PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND test_${name})
endforeach()
