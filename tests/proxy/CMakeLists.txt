find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME fault_proxy COMMAND Python3::Interpreter -B -m unittest test_fault_proxy
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(fault_proxy PROPERTIES TIMEOUT 600 ENVIRONMENT
    "TILLONCE_SERVER=$<TARGET_FILE:tillonce-server>;PYTHONPATH=../support:../server")
