# Puts the libraries together from the parts of sdk/ and ports/ that are on. See docs/install.md.
add_library(tillonce-static STATIC)
add_library(tillonce::static ALIAS tillonce-static)
set_target_properties(tillonce-static PROPERTIES OUTPUT_NAME tillonce EXPORT_NAME static)
set(libraries tillonce-static)
if(hosted)
    add_library(tillonce SHARED)
    add_library(tillonce::tillonce ALIAS tillonce)
    # Raise it when a program that was built for the last release would no longer run.
    set_target_properties(tillonce PROPERTIES SOVERSION 1)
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

# part_add(OBJECT_LIBRARY [HEADER...])
macro(part_add part)
    set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ${hosted})
    target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    foreach(library ${libraries})
        target_sources(${library} PRIVATE $<TARGET_OBJECTS:${part}>)
    endforeach()
    list(APPEND public_headers ${ARGN})
endmacro()

# A dependency that CMake has a module for.
macro(part_uses_package part package target flag)
    find_package(${package} ${ARGN} REQUIRED)
    foreach(user ${part} ${libraries})
        target_link_libraries(${user} PRIVATE ${target})
    endforeach()
    list(APPEND static_packages ${package})
    list(APPEND static_flags ${flag})
endmacro()

# One that it has none for. The installed package names it without this machine's path.
macro(part_uses_library part include_dir file)
    get_filename_component(name ${file} NAME_WE)
    string(REGEX REPLACE "^lib" "" name ${name})
    target_include_directories(${part} SYSTEM PRIVATE ${include_dir})
    foreach(library ${libraries})
        target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:${file}>
                              $<INSTALL_INTERFACE:${name}>)
    endforeach()
    list(APPEND static_flags -l${name})
endmacro()

part_add(tillonce-core core.h ports.h profile.h providers.h types.h)
part_add(tillonce-words)

if(TILLONCE_FLASH)
    part_add(tillonce-flash flash.h)
    part_add(tillonce-self-test self_test.h)
endif()

if(TILLONCE_SALVAGE)
    part_add(tillonce-salvage salvage.h)
endif()

if(TILLONCE_LINUX)
    part_add(tillonce-report)
    part_add(tillonce-posix posix.h)
    part_uses_package(tillonce-posix ZLIB ZLIB::ZLIB -lz)
    find_path(UUID_INCLUDE_DIR uuid.h PATH_SUFFIXES uuid REQUIRED)
    find_library(UUID_LIBRARY uuid REQUIRED)
    part_uses_library(tillonce-posix ${UUID_INCLUDE_DIR} ${UUID_LIBRARY})

    part_add(tillonce-client bindings.h link.h tillonce.h)
    part_uses_package(tillonce-client Threads Threads::Threads -pthread)

    if(TILLONCE_CURL)
        part_add(tillonce-curl)
        # 7.80 is the first that can prove that a request never left.
        part_uses_package(tillonce-curl CURL CURL::libcurl -lcurl 7.80)
    endif()
    if(TILLONCE_PROFILE_FILES)
        find_path(JANSSON_INCLUDE_DIR jansson.h REQUIRED)
        find_library(JANSSON_LIBRARY jansson REQUIRED)
        part_uses_library(tillonce-client ${JANSSON_INCLUDE_DIR} ${JANSSON_LIBRARY})
    endif()
    if(TILLONCE_SEAL)
        part_add(tillonce-seal seal.h)
        part_uses_library(tillonce-seal ${MBEDTLS_INCLUDE_DIR} ${MBEDTLS_CRYPTO_LIBRARY})
        foreach(library ${libraries})
            target_compile_definitions(${library} INTERFACE TILLONCE_HAS_SEAL)
        endforeach()
    endif()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/install.cmake)
