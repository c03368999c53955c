# The core is every C file here, so a vendor's build can take the folder as it is.
file(GLOB core_sources CONFIGURE_DEPENDS *.c profiles/*.c)
add_library(tillonce-core OBJECT ${core_sources})
target_include_directories(tillonce-core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           PRIVATE .)
