// A terminal small enough to start anew for each input. Its ports check how they are called.
#ifndef TILLONCE_TESTS_FUZZ_TERMINAL_H
#define TILLONCE_TESTS_FUZZ_TERMINAL_H

#include <tillonce/core.h>

#define TERMINAL_BLOCK 2048U
#define TERMINAL_BLOCKS_MAX 4U
#define TERMINAL_EXCHANGES 4U
#define TERMINAL_INTENTS 8U
#define TERMINAL_URL "https://pay.example"
#define TERMINAL_EPOCH 1800000000U

typedef struct fuzz_terminal {
    uint8_t bytes[TERMINAL_BLOCKS_MAX * TERMINAL_BLOCK];
    uint32_t writes; // programs and erases
    tillonce_storage storage;
    tillonce_core_config config;
    tillonce_time now;
    tillonce_core *core;
    tillonce_exchange *waiting[TERMINAL_EXCHANGES]; // for an answer
    void (*on_request)(const tillonce_request *request);
    uint8_t keys_made;
} fuzz_terminal;

extern fuzz_terminal terminal;

// Hides nothing, and its trailer is zeros, so that the fuzzer can write sealed records.
extern const tillonce_seal terminal_seal;

// Blank storage, and the generic profile.
void terminal_reset(uint32_t blocks, uint32_t unit, bool rewritable, uint8_t blank);
// As after a crash, in new memory of the exact size.
tillonce_error terminal_open(void);
// Runs the main loop until it wants to sleep.
tillonce_error terminal_step(uint32_t *sleep_ms);
// A request to answer, or NULL.
tillonce_exchange *terminal_take_exchange(void);

#endif
