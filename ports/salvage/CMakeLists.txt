add_library(tillonce-salvage OBJECT check.c geometry.c rescue.c salvage.c scan.c target.c)
target_include_directories(tillonce-salvage PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           PRIVATE ${PROJECT_SOURCE_DIR}/sdk)
if(NOT CMAKE_SYSTEM_NAME STREQUAL Generic)
    set_target_properties(tillonce-salvage PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()
