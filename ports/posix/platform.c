#include "platform.h"

#include "../curl/curl_link.h"
#include "report.h"

#include <sys/random.h>
#include <tillonce/posix.h>
#include <uuid.h>

static bool entropy_fill(void *context, uint8_t bytes[16]) {
    (void)context;
    // When getrandom() fails, libuuid silently makes do with rand(), seeded by the time and the
    // process id, and tills that boot alike would share keys. A kernel once seeded stays seeded.
    uint8_t probe;
    if (getrandom(&probe, sizeof probe, GRND_NONBLOCK) != sizeof probe) {
        return false;
    }
    uuid_generate_random(bytes);
    return true;
}

const tillonce_entropy tillonce_system_entropy = {.fill = entropy_fill};

tillonce_error tl_platform_link(const tillonce_http_options *options, bool loopback,
                                tillonce_link *link) {
#ifdef TILLONCE_HAS_CURL
    return tl_curl_link_open(options, loopback, link);
#else
    (void)options;
    (void)loopback;
    (void)link;
    return TL_FAIL(TILLONCE_ERR_CONFIG, "this library was built without libcurl, so set `link`");
#endif
}
