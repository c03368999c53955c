add_library(tillonce-json-oracle STATIC oracle.c)
target_include_directories(tillonce-json-oracle PUBLIC . ../support)
target_link_libraries(tillonce-json-oracle PUBLIC tillonce-core PkgConfig::JANSSON)

add_executable(test_json test_json.c)
target_link_libraries(test_json PRIVATE tillonce-json-oracle tillonce-core PkgConfig::CMOCKA)
add_test(NAME json COMMAND test_json)

add_executable(test_card_names test_card_names.c)
target_include_directories(test_card_names PRIVATE ../support)
target_link_libraries(test_card_names PRIVATE tillonce-core PkgConfig::CMOCKA)
add_test(NAME card-names COMMAND test_card_names)
