// Ports that do as little as they can, and the same on every processor.
#ifndef TILLONCE_TESTS_TOUR_PORTS_H
#define TILLONCE_TESTS_TOUR_PORTS_H

#include <tillonce/flash.h>

#define TOUR_SECTOR_BYTES 4096U
#define TOUR_SECTORS 8U

// The request that the core has started, if `exchange` is not NULL.
typedef struct tour_request {
    tillonce_exchange *exchange;
    tillonce_purpose purpose;
    char path[96];
    char body[96];
} tour_request;

extern uint8_t tour_image[TOUR_SECTOR_BYTES * TOUR_SECTORS];
extern tour_request tour_started;

extern const tillonce_flash tour_flash;
extern const tillonce_entropy tour_entropy;
extern const tillonce_transport tour_transport;

#endif
