add_test(NAME faults-apply COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run --check)
