# tillonce::tillonce is the shared library. tillonce::static is there too if libcurl's and zlib's
# development files are, since only it needs them.
include(${CMAKE_CURRENT_LIST_DIR}/tillonce-shared.cmake)

find_package(CURL QUIET)
find_package(Threads QUIET)
find_package(ZLIB QUIET)
if(CURL_FOUND AND Threads_FOUND AND ZLIB_FOUND)
    include(${CMAKE_CURRENT_LIST_DIR}/tillonce-archive.cmake)
endif()
