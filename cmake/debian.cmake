# `cpack` makes one Debian package of all that `cmake --install` would install.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "tillonce maintainers" CACHE STRING "The Debian package's Maintainer")
set(CPACK_PACKAGE_DESCRIPTION "The C library with its headers, and the tillonce command.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
if(TILLONCE_LINUX AND TILLONCE_CURL)
    # The option that proves a non-send is no symbol, so dpkg-shlibdeps would accept an older one.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4 (>= 7.80)")
endif()
include(CPack)
