# `tests/run android` links these two to the native module. They are named here so that tests/lint sees them.
add_executable(android-submit-cost EXCLUDE_FROM_ALL submit_cost.c)
add_executable(android-native-app EXCLUDE_FROM_ALL native_app.c)
foreach(program android-submit-cost android-native-app)
    target_compile_definitions(${program} PRIVATE _GNU_SOURCE)
    target_link_libraries(${program} PRIVATE tillonce::static)
endforeach()

add_library(heap_count SHARED EXCLUDE_FROM_ALL heap_count.c)
target_compile_definitions(heap_count PRIVATE _GNU_SOURCE)
set_target_properties(heap_count PROPERTIES C_VISIBILITY_PRESET default)
