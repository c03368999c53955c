cmake_minimum_required(VERSION 3.21)
project(tillonce VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Checkouts that are charged exactly once on a bad network")

option(TILLONCE_EXAMPLES "Build the merchant server and the other examples" ${PROJECT_IS_TOP_LEVEL})
option(TILLONCE_TESTS "Build the tests" OFF)
option(TILLONCE_WERROR "Treat compiler warnings as errors" OFF)
set(TILLONCE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/compiler.cmake)

add_subdirectory(sdk)
add_subdirectory(ports/flash)
add_subdirectory(ports/self_test)
add_subdirectory(ports/salvage)

if(TILLONCE_TESTS)
    enable_testing()
endif()
add_subdirectory(ports)
if(TILLONCE_EXAMPLES)
    add_subdirectory(examples)
endif()
if(TILLONCE_TESTS)
    add_subdirectory(tests)
endif()
