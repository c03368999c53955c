#include "profiles.h"

#include "text.h"

#include <string.h>

const tillonce_profile *profile_choose(const char *name) {
    if (strcmp(name, tillonce_profile_generic.name) == 0) {
        return &tillonce_profile_generic;
    }
    complain("--profile takes generic, not \"%s\"", name);
    return NULL;
}
