python_test(fault_proxy test_fault_proxy IMPORTS server)
