// A till for storage tests: the real core on an emulated medium, a network that answers at once
// or not at all, and an application that checks all that it is told against a ledger.
//
// A broken promise is printed with the till's `label`, and ends the program. A storage error that
// the medium was told to cause only puts the till `down`, and its calls then do nothing.
#ifndef TILLONCE_TESTS_TILL_H
#define TILLONCE_TESTS_TILL_H

#include "../../sdk/upkeep/erase.h"
#include "ledger.h"
#include "medium.h"

#define TILL_PATH "/payments"
#define TILL_INTENTS 48
#define TILL_EXCHANGES 2
#define TILL_BLOCKS_MAX 64
// The stand-in seal XORs each byte with this.
#define TILL_SCRAMBLE 0xA5

typedef enum till_network {
    TILL_ONLINE,
    TILL_OFFLINE,
    TILL_LOSES_ANSWERS,
    TILL_DELAYS_REQUESTS, // until till_deliver_delayed()
} till_network;

typedef struct till_flight {
    tillonce_exchange *exchange; // NULL if free
    tillonce_purpose purpose;
    sale *about;
} till_flight;

typedef struct till {
    medium *store;
    ledger books;
    till_network network;
    tillonce_time now;
    uint64_t chance;
    bool faulty;  // the medium has been told to fail since the last open
    bool damaged; // a test has changed its bytes, so the core may say so
    bool down;
    bool was_version_1;
    char label[256];

    tillonce_core *core;
    tillonce_core_config config;
    tillonce_entropy entropy;
    tillonce_transport transport;
    till_flight flights[TILL_EXCHANGES];
    void *memory;
    size_t memory_size;
    char *body;

    // For a file.
    tlu_eraser eraser;
    uint32_t clean_blocks[TILL_BLOCKS_MAX];
    uint8_t *scratch;
    void *grown_memory;
} till;

// Down, on a blank medium.
till *till_new(const medium_shape *shape, uint64_t seed);
void till_free(till *self);
// Seals the store, from its first open on, with a stand-in that has a real seal's size.
void till_seal(till *self);
// A blank medium that is watched as the till's own is.
medium *till_medium(till *self, const medium_shape *shape);
// Frees the till's medium, and gives it this one.
void till_move_to(till *self, medium *store);
// Makes `self` a till that is down, with the medium, ledger and clock of another.
void till_copy(till *self, const till *from, uint64_t seed);

_Noreturn void till_fail(const till *self, const sale *about, const char *broken);
// True for TILLONCE_OK. Any error but an injected one is a broken promise.
bool till_check(till *self, tillonce_error error, const char *call);

// Only opens the core, and judges nothing.
tillonce_error till_try_open(till *self);
// Checks that the store holds every accepted sale, and nothing that contradicts the ledger.
void till_audit(till *self);
// Opens, which must succeed, and audits.
void till_open(till *self);
// Cuts the power if it is on, brings it back and opens.
void till_reboot(till *self);

// The longest body that the open store takes.
uint32_t till_body_max(till *self);
// Submits a sale, for the first time or again. OK, FULL or an injected error.
tillonce_error till_submit(till *self, sale *item, tillonce_durability durability);
// Repeats an acknowledged sale if it is among the `newest`, which must then be refused.
void till_repeat(till *self, sale *item, uint32_t newest);
// Runs the core and the network until nothing is due within `span_ms` of the start.
void till_run(till *self, uint32_t span_ms);
void till_deliver_delayed(till *self);
void till_cancel(till *self, sale *item);
// Does what is left to do about a sale that is over: resolves, fulfils and acknowledges. A payment
// is not acknowledged before its follow-up is over, nor a reversal before its payment.
void till_finish(till *self, sale *item, tillonce_durability durability);
void till_commit(till *self);
void till_idle(till *self);
// With the network back, repeats every unfinished sale and checks that each comes to an end.
void till_settle(till *self);

#endif
