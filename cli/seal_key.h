// The seal that --seal-key gives, in a build that has one.
#ifndef CLI_SEAL_KEY_H
#define CLI_SEAL_KEY_H

#include <tillonce/ports.h>

// The seal lasts until the program ends. On NULL it has said why.
const tillonce_seal *seal_key_load(const char *path);

#endif
