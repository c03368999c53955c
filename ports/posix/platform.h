// The default link. With tillonce_system_entropy it is all that the easy API takes from libcurl and
// libuuid, so a platform without them replaces platform.c.
#ifndef TILLONCE_POSIX_PLATFORM_H
#define TILLONCE_POSIX_PLATFORM_H

#include <tillonce/link.h>
#include <tillonce/tillonce.h>

// Sets tillonce_last_error() on failure.
tillonce_error tl_platform_link(const tillonce_http_options *options, bool loopback,
                                tillonce_link *link);

#endif
