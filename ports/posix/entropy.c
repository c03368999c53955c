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
