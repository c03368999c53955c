#ifndef CLI_PROFILES_H
#define CLI_PROFILES_H

#include <tillonce/profile.h>

// The profile that --profile names, which lasts until the program ends. On NULL it has said why.
const tillonce_profile *profile_choose(const char *name);

#endif
