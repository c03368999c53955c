# Puts the libraries together from the core and the ports that are on. See docs/install.md.
add_library(tillonce-static STATIC)
add_library(tillonce::static ALIAS tillonce-static)
set_target_properties(tillonce-static PROPERTIES OUTPUT_NAME tillonce EXPORT_NAME static)
set(libraries tillonce-static)
if(hosted)
    add_library(tillonce SHARED)
    add_library(tillonce::tillonce ALIAS tillonce)
    set_target_properties(tillonce PROPERTIES VERSION ${PROJECT_VERSION}
                          SOVERSION ${PROJECT_VERSION_MAJOR})
    list(APPEND libraries tillonce)
endif()
foreach(library ${libraries})
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

# What cmake/install.cmake needs to know. The last two are for users of the static library.
set(public_headers "")
set(static_packages "")
set(static_flags "")

# port_add(OBJECT_LIBRARY [HEADER...])
macro(port_add port)
    set_target_properties(${port} PROPERTIES POSITION_INDEPENDENT_CODE ${hosted})
    target_include_directories(${port} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    foreach(library ${libraries})
        target_sources(${library} PRIVATE $<TARGET_OBJECTS:${port}>)
    endforeach()
    list(APPEND public_headers ${ARGN})
endmacro()

# A dependency that CMake has a module for.
macro(port_uses_package port package target flag)
    find_package(${package} ${ARGN} REQUIRED)
    foreach(user ${port} ${libraries})
        target_link_libraries(${user} PRIVATE ${target})
    endforeach()
    list(APPEND static_packages ${package})
    list(APPEND static_flags ${flag})
endmacro()

# One that it has none for. The installed package names it without this machine's path.
macro(port_uses_library port include_dir file)
    get_filename_component(name ${file} NAME_WE)
    string(REGEX REPLACE "^lib" "" name ${name})
    target_include_directories(${port} SYSTEM PRIVATE ${include_dir})
    foreach(library ${libraries})
        target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:${file}>
                              $<INSTALL_INTERFACE:${name}>)
    endforeach()
    list(APPEND static_flags -l${name})
endmacro()

port_add(tillonce-core core.h ports.h profile.h providers.h types.h)
port_add(tillonce-words)

if(TILLONCE_FLASH)
    add_subdirectory(flash)
    add_subdirectory(self_test)
    port_add(tillonce-flash flash.h)
    port_add(tillonce-self-test self_test.h)
endif()

if(TILLONCE_SALVAGE)
    port_add(tillonce-salvage salvage.h)
endif()

if(TILLONCE_LINUX)
    add_library(tillonce-linux OBJECT
        posix/answer.c posix/calls.c posix/client.c posix/clock.c posix/events.c posix/file.c
        posix/file_mark.c posix/file_open.c posix/headers.c posix/hooks.c posix/intents.c
        posix/open.c posix/platform.c posix/queue.c posix/report.c posix/submit.c posix/threads.c
        posix/reversal.c posix/totals.c posix/url.c posix/worker.c)
    target_compile_definitions(tillonce-linux PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
    port_add(tillonce-linux link.h posix.h tillonce.h)
    port_uses_package(tillonce-linux Threads Threads::Threads -pthread)
    port_uses_package(tillonce-linux ZLIB ZLIB::ZLIB -lz)
    find_path(UUID_INCLUDE_DIR uuid.h PATH_SUFFIXES uuid REQUIRED)
    find_library(UUID_LIBRARY uuid REQUIRED)
    port_uses_library(tillonce-linux ${UUID_INCLUDE_DIR} ${UUID_LIBRARY})

    if(TILLONCE_CURL)
        target_sources(tillonce-linux PRIVATE curl/curl_link.c curl/transfer.c)
        # 7.80 is the first that can prove that a request never left.
        port_uses_package(tillonce-linux CURL CURL::libcurl -lcurl 7.80)
        target_compile_definitions(tillonce-linux PRIVATE TILLONCE_HAS_CURL)
    endif()
    if(TILLONCE_SALVAGE)
        target_sources(tillonce-linux PRIVATE posix/check.c posix/salvage_file.c)
    endif()
    if(TILLONCE_PROFILE_FILES)
        file(GLOB profile_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sdk/client/profile_files/*.c)
        target_sources(tillonce-linux PRIVATE ${profile_files})
        find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
        find_library(JANSSON_LIBRARY jansson REQUIRED)
        port_uses_library(tillonce-linux ${JANSSON_INCLUDE_DIR} ${JANSSON_LIBRARY})
    endif()
    include(mbedtls/seal.cmake)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/install.cmake)
