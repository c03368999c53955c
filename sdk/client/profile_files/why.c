#include "../../report/report.h"

#include <tillonce/providers.h>

tillonce_error tillonce_profile_load_why(const char *file, tillonce_profile **profile, char **why) {
    return tl_why(tillonce_profile_load(file, profile), why);
}
