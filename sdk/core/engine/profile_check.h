// The one check of a profile, whether it was written in C, read from a file or built in Java.
#ifndef TILLONCE_PROFILE_CHECK_H
#define TILLONCE_PROFILE_CHECK_H

#include <tillonce/profile.h>

bool tlo_profile_is_sound(const tillonce_profile *profile);

// As tillonce_profile_check(), for a caller that can tell whether `rewrite` is the built-in one.
// The core cannot, since naming that function would link it into every program.
tillonce_error tlo_profile_check(const tillonce_profile *profile, bool has_built_in_rewrite,
                                 tillonce_profile_fault *fault);

// True for NULL, and for a text such as "ISK=2|MGA=0".
bool tlo_is_exponent_list(const char *list);

#endif
