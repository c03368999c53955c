# What the folders under tests/ share: their libraries, and one way to register Python tests.
if(hosted)
    find_package(PkgConfig REQUIRED)
    find_package(ZLIB REQUIRED)
    pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
    pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
endif()
if(TILLONCE_LINUX)
    find_package(CURL REQUIRED)
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    find_package(Threads REQUIRED)
endif()

# python_test(NAME MODULE [PARALLEL | OPTIONS UNITTEST_OPTION...] [IMPORTS FOLDER...] [CLI TARGET]
#             [ENVIRONMENT NAME=VALUE...])
# The module imports from its own folder, the named folders of tests/, and tests/support. It finds
# the programs in TILLONCE_COMMAND and TILLONCE_SERVER. PARALLEL runs its tests on threads.
function(python_test name module)
    cmake_parse_arguments(PARSE_ARGV 2 test PARALLEL CLI "OPTIONS;IMPORTS;ENVIRONMENT")
    if(NOT test_CLI)
        set(test_CLI tillonce-cli)
    endif()
    set(runner -m unittest ${test_OPTIONS})
    if(test_PARALLEL)
        set(runner ${PROJECT_SOURCE_DIR}/tests/support/parallel.py)
    endif()
    set(path ${CMAKE_CURRENT_SOURCE_DIR})
    foreach(folder ${test_IMPORTS} support)
        string(APPEND path :${PROJECT_SOURCE_DIR}/tests/${folder})
    endforeach()
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${runner} ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_property(TEST ${name} PROPERTY TIMEOUT 600)
    set_property(TEST ${name} PROPERTY ENVIRONMENT PYTHONPATH=${path}
        TILLONCE_COMMAND=$<TARGET_FILE:${test_CLI}> TILLONCE_SERVER=$<TARGET_FILE:tillonce-server>
        ${test_ENVIRONMENT})
endfunction()
