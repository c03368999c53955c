// A server that answers with exactly the bytes that a test gives it, and keeps what it was sent.
#ifndef TESTS_CLIENT_STUB_H
#define TESTS_CLIENT_STUB_H

#include "rig.h"

#define STUB_PAID "HTTP/1.1 201 Created\r\nContent-Length: 22\r\n\r\n{\"status\":\"succeeded\"}"

typedef struct stub_reply {
    const char *bytes; // NULL for silence
    bool then_close;
    bool to_lookup; // it answers a GET; otherwise any other method
} stub_reply;

// Gives the replies in order, and then the last one again and again. A request that the next reply
// is not for gets a 503, since on a loaded machine the client may ask about a sale at any moment.
const char *stub_start(const stub_reply *replies, size_t count);
#define STUB(...)                                                                                  \
    stub_start((const stub_reply[]){__VA_ARGS__}, COUNT(((const stub_reply[]){__VA_ARGS__})))
void stub_stop(void);

// These wait for a request: the one with this number, from 0, of those that begin with `start`.
const char *stub_request(const char *start, int number);
// True if it came on a connection that an earlier request had used.
bool stub_reused(const char *start, int number);
// How many requests so far begin with this text.
int stub_count(const char *start);

#endif
