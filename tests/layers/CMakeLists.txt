add_test(NAME layers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check.py
                             ${PROJECT_BINARY_DIR})
python_test(layers_check test_layers ENVIRONMENT CC=${CMAKE_C_COMPILER})
