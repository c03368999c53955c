// The life of a key: absent, then either cancelled, or processing and then completed. It never
// goes back, until its retention has passed and it is forgotten. A key that had an effect under a
// reference is never forgotten.
#ifndef SERVER_STORE_H
#define SERVER_STORE_H

#include "cache.h"
#include "waiters.h"

enum key_state {
    KEY_ABSENT,
    KEY_PROCESSING,
    KEY_COMPLETED,
    KEY_CANCELLED
};

struct record {
    enum key_state state;
    char fingerprint[DIGEST_SIZE]; // of the request that claimed the key
    struct reply response;         // when completed; the caller owns its body
};

struct store {
    struct database *database;
    struct cache *cache; // may be NULL
    struct waiters waiters;
    int64_t retention_ms;
    int64_t lease_ms;
};

// STORE_LOST: the key is somebody else's. STORE_FAILED: the database's state is unknown.
enum store_result {
    STORE_DONE,
    STORE_LOST,
    STORE_FAILED
};

const char *key_state_name(enum key_state state);

// location is the text of --store, and must outlive the store. NULL after logging why not.
struct store *store_open(const char *location, int64_t retention_ms, int64_t lease_ms);
void store_close(struct store *store);

// What answers call the account's record of keys. It gives away neither name that it is made of.
void store_name_account(const struct store *store, const char *account, char name[DIGEST_SIZE]);

// Reads a key, waiting up to wait_ms while it is processing.
bool store_find(struct store *store, const char *account, const char *key, int64_t wait_ms,
                struct record *record);

// Closes the key if it is absent.
bool store_cancel(struct store *store, const char *account, const char *key);

// Claims an absent key for one lease, and the job's reference. The request is kept with it, for
// whoever may have to take over. After STORE_LOST, record says what the key holds, which is the
// clash if the reference was taken.
enum store_result store_claim(struct store *store, const struct job *job, const char *body,
                              struct record *record);

// Commits the job's effect and its result together, provided that its claim still stands.
enum store_result store_finish(struct store *store, const struct job *job, struct decision decision,
                               struct reply *result);

// Starts a new lease for each claim that still stands.
void store_renew(struct store *store, const struct claim *claims, size_t count);

// Takes over one job whose lease ran out or whose open result is due. False when there is none.
bool store_take_due(struct store *store, struct job *job);

// Forgets a batch of keys whose retention has passed, and then clears what is deleted out of the
// log. True when more may be left.
bool store_sweep(struct store *store);

#endif
