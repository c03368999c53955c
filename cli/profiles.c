#include "profiles.h"

#include "text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <tillonce/providers.h>
#include <tillonce/tillonce.h>
#include <unistd.h>

static tillonce_profile *loaded;

static void loaded_free(void) {
    tillonce_profile_free(loaded);
}

// "Checkout_com" is as good as "checkout-com".
static const tillonce_profile *builtin_find(const char *name) {
    char *plain = allocated(strdup(name));
    for (char *at = plain; *at; at++) {
        *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
    }
    const tillonce_profile *profile = tillonce_profile_find(plain);
    free(plain);
    return profile;
}

const tillonce_profile *profile_choose(const char *name) {
    const tillonce_profile *builtin = builtin_find(name);
    if (builtin) {
        return builtin;
    }
    if (!strpbrk(name, "/.") && access(name, F_OK) != 0) {
        complain(
            "--profile: \"%.100s\" is neither a file nor a built-in profile; tillonce profile "
            "lists those",
            name);
        return NULL;
    }
    if (tillonce_profile_load(name, &loaded) != TILLONCE_OK) {
        complain("--profile: %s", tillonce_last_error());
        return NULL;
    }
    atexit(loaded_free);
    return loaded;
}
