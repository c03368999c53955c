// Which record of keys a request goes to.
//
// A record is known by a print: of the account that the server has stated, or else of the
// credential. A print is a short salted checksum, from which no credential can be had. 0 is none.
#ifndef TILLONCE_ENGINE_CALLER_H
#define TILLONCE_ENGINE_CALLER_H

#include "../basics.h"

// No request has this print, so an intent that is bound to it is in doubt everywhere.
#define TLO_RECORD_LOST 1U
// Only a request with no credential holds this one.
#define TLO_RECORD_UNSIGNED 0x0FFFFFFFU

typedef struct tlo_caller {
    uint32_t credential;
    uint32_t stated; // 0 until the server has named the account of that credential
} tlo_caller;

// Adds a text to a print. The order of the texts does not matter.
uint32_t tlo_print_with(uint32_t print, uint32_t salt, const char *text);

// What `latest` says of a request with this credential.
tlo_caller tlo_caller_of(tlo_caller latest, uint32_t credential);

// The print that an intent is bound to when it is sent there.
static inline uint32_t tlo_caller_record(tlo_caller caller) {
    return caller.stated != 0 ? caller.stated : caller.credential;
}

// An intent is bound to nothing if its transport reports no credential, or format version 1 sent
// it.
static inline bool tlo_caller_holds(tlo_caller caller, uint32_t record) {
    return record == 0 || record == caller.credential || record == caller.stated ||
           (record == TLO_RECORD_UNSIGNED && caller.credential == 0);
}

#endif
