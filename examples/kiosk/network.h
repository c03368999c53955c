// The way to the merchant's server: TLS through the modem, with what the factory provisioned.
#ifndef KIOSK_NETWORK_H
#define KIOSK_NETWORK_H

#include <tillonce/https.h>

#define NETWORK_HOST "pay.kiosk.test"
#define NETWORK_URL "https://" NETWORK_HOST

// Also seeds tillonce_drbg. Stops the kiosk on failure.
tillonce_https *network_open(void);

// The most of the Mbed TLS pool that has been in use, in bytes.
size_t network_pool_peak(void);

#endif
