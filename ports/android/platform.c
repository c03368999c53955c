// Takes the place of ports/posix/platform.c.
#include "../posix/platform.h"

#include "../curl/curl_link.h"
#include "../posix/report.h"

#include <stdlib.h>
#include <tillonce/posix.h>

// Bionic seeds this from the kernel, and aborts if it cannot.
static bool entropy_fill(void *context, uint8_t bytes[16]) {
    (void)context;
    arc4random_buf(bytes, 16);
    return true;
}

const tillonce_entropy tillonce_system_entropy = {.fill = entropy_fill};

tillonce_error tl_platform_link(const tillonce_http_options *options, bool loopback,
                                tillonce_link *link) {
#ifdef TILLONCE_NATIVE
    return tl_curl_link_open(options, loopback, link);
#else
    (void)options, (void)loopback, (void)link;
    return TL_FAIL(TILLONCE_ERR_CONFIG, "this build has no libcurl, so it needs a link");
#endif
}
