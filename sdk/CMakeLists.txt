file(GLOB core_sources CONFIGURE_DEPENDS core/*/*.c profiles/*.c)
add_library(tillonce-core OBJECT ${core_sources})
target_include_directories(tillonce-core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

add_library(tillonce-words OBJECT words/advice.c words/words.c)
if(TILLONCE_SALVAGE)
    add_subdirectory(salvage)
endif()
if(TILLONCE_LINUX)
    add_library(tillonce-report OBJECT report/report.c)
    add_subdirectory(client)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/libraries.cmake)
