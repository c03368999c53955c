find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_executable(print_errors print_errors.c)
target_link_libraries(print_errors PRIVATE tillonce-words)
target_include_directories(print_errors PRIVATE ${PROJECT_SOURCE_DIR}/include)

add_test(NAME docs COMMAND Python3::Interpreter -B -m unittest test_manual
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_property(TEST docs PROPERTY ENVIRONMENT CC=${CMAKE_C_COMPILER}
             TILLONCE_BIN=$<TARGET_FILE_DIR:print_errors>)
