include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_package(CURL 7.80 REQUIRED) # the first that can prove that a request never left
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(UUID_INCLUDE_DIR uuid.h PATH_SUFFIXES uuid REQUIRED)
find_library(UUID_LIBRARY uuid REQUIRED)
find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
find_library(JANSSON_LIBRARY jansson REQUIRED)

add_library(tillonce-linux OBJECT
    curl/curl_link.c curl/transfer.c
    posix/answer.c posix/calls.c posix/client.c posix/clock.c posix/events.c posix/file.c
    posix/file_mark.c posix/file_open.c posix/headers.c posix/hooks.c posix/intents.c posix/open.c
    posix/platform.c posix/queue.c posix/report.c posix/submit.c posix/threads.c posix/url.c
    posix/worker.c
    posix/check.c posix/salvage_file.c
    profiles/load.c profiles/print.c profiles/schema.c profiles/values.c
    words/advice.c words/words.c)
set_target_properties(tillonce-linux PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(tillonce-linux PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_include_directories(tillonce-linux PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(tillonce-linux SYSTEM PRIVATE ${UUID_INCLUDE_DIR} ${JANSSON_INCLUDE_DIR})
target_link_libraries(tillonce-linux PRIVATE CURL::libcurl ZLIB::ZLIB Threads::Threads)

add_library(tillonce SHARED)
add_library(tillonce-static STATIC)
foreach(library tillonce tillonce-static)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:tillonce-core> $<TARGET_OBJECTS:tillonce-linux>)
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:tillonce-salvage>)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${library} PRIVATE CURL::libcurl ZLIB::ZLIB Threads::Threads
                          $<BUILD_INTERFACE:${UUID_LIBRARY}> $<INSTALL_INTERFACE:uuid>
                          $<BUILD_INTERFACE:${JANSSON_LIBRARY}> $<INSTALL_INTERFACE:jansson>)
endforeach()
set_target_properties(tillonce PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})
set_target_properties(tillonce-static PROPERTIES OUTPUT_NAME tillonce EXPORT_NAME static)
add_library(tillonce::tillonce ALIAS tillonce)
add_library(tillonce::static ALIAS tillonce-static)
add_subdirectory(mbedtls)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tillonce)
install(TARGETS tillonce EXPORT tillonce-shared)
install(TARGETS tillonce-static EXPORT tillonce-static)
install(EXPORT tillonce-shared NAMESPACE tillonce:: DESTINATION ${package_dir})
install(EXPORT tillonce-static NAMESPACE tillonce:: DESTINATION ${package_dir}
        FILE tillonce-archive.cmake)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/tillonce TYPE INCLUDE)
write_basic_package_version_file(tillonce-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES tillonce-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/tillonce-config-version.cmake
        DESTINATION ${package_dir})

# Relative to the file itself, so that `cmake --install --prefix` and a moved tree both work.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(tillonce.pc.in tillonce.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tillonce.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
