python_test(layers_check test_layers ENVIRONMENT CC=${CMAKE_C_COMPILER})
