// A TCP connection through a modem on a UART. Each call has a number, so that the last words of one
// are never taken for the next. The dialect is the simulated modem's own:
//
//     AT+OPEN=call,host,port          +OPENED=call
//     AT+SEND=call,size, the bytes    +DATA=call,size, the bytes
//     AT+CLOSE=call                   +CLOSED=call
//     AT+ABORT                        +NETWORK when coverage comes back
//
// A close still sends what the modem holds. An abort discards it, and resets any call.
#ifndef KIOSK_MODEM_H
#define KIOSK_MODEM_H

#include <tillonce/https.h>

tillonce_stream modem_stream(const char *host, uint16_t port);

// Reads what the modem says by itself. True once for each return of the network.
bool modem_network_returned(void);

#endif
