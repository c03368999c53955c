// The rig's storage: an emulated file, whose unsynced writes a power cut loses.
#ifndef RIG_STORE_H
#define RIG_STORE_H

#include "medium.h"

typedef struct test_store {
    tillonce_storage port; // what the core is given; a story may change it
    medium *medium;
} test_store;

extern test_store store;

// Starts from a blank file, or from another blank medium.
void store_reset(void);
void store_use(const medium_shape *shape);

// Programs and erases so far.
uint32_t store_writes(void);
// The next write stops half-way, and the power fails.
void store_tear_next_write(void);
void store_lose_power(void);
bool store_has_failed(void);

void store_back_up(void);
void store_restore(void);

bool store_holds(const char *text);

#endif
