# Installs the libraries that libraries.cmake has put together, and the files that find them.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tillonce)
if(TARGET tillonce)
    install(TARGETS tillonce EXPORT tillonce-shared)
    install(EXPORT tillonce-shared NAMESPACE tillonce:: DESTINATION ${package_dir})
endif()
install(TARGETS tillonce-static EXPORT tillonce-static)
install(EXPORT tillonce-static NAMESPACE tillonce:: DESTINATION ${package_dir}
        FILE tillonce-archive.cmake)

list(TRANSFORM public_headers PREPEND ${PROJECT_SOURCE_DIR}/include/tillonce/)
install(FILES ${public_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tillonce)

configure_file(${CMAKE_CURRENT_LIST_DIR}/tillonce-config.cmake.in tillonce-config.cmake @ONLY)
write_basic_package_version_file(tillonce-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tillonce-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/tillonce-config-version.cmake
        DESTINATION ${package_dir})

# Relative to the file itself, so that `cmake --install --prefix` and a moved tree both work.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_flags " " static_flags)
configure_file(${CMAKE_CURRENT_LIST_DIR}/tillonce.pc.in tillonce.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tillonce.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
