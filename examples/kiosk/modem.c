#include "modem.h"

#include "board.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEND_MAX 512U

typedef enum call_state {
    CALL_NONE,
    CALL_DIALLING,
    CALL_OPEN,
    CALL_DROPPED,
} call_state;

static struct {
    const char *host;
    uint16_t port;
    unsigned long call;
    call_state state;
    bool network_returned;
    board_line line;
    // The rest of a +DATA message, and whose it is.
    unsigned long data_left;
    unsigned long data_call;
} modem;

static void text_write(const char *text) {
    board_write(BOARD_MODEM, text, strlen(text));
}

static void number_write(const char *before, unsigned long number, const char *after) {
    char text[32];
    snprintf(text, sizeof text, "%s%lu%s", before, number, after);
    text_write(text);
}

static void line_handle(char *line) {
    char *numbers = line;
    const char *name = strsep(&numbers, "=");
    modem.network_returned |= strcmp(name, "+NETWORK") == 0;
    if (numbers == NULL) {
        return;
    }
    unsigned long call = strtoul(numbers, &numbers, 10);
    if (strcmp(name, "+DATA") == 0 && *numbers == ',') {
        modem.data_call = call;
        modem.data_left = strtoul(numbers + 1, NULL, 10);
    } else if (call == modem.call && modem.state == CALL_DIALLING && strcmp(name, "+OPENED") == 0) {
        modem.state = CALL_OPEN;
    } else if (call == modem.call && modem.state != CALL_NONE && strcmp(name, "+CLOSED") == 0) {
        modem.state = CALL_DROPPED;
    }
}

// Reads until the UART is empty, or else gives true: the open call's data is next.
static bool data_is_next(void) {
    for (;;) {
        uint8_t stale;
        if (modem.data_left == 0) {
            if (!board_read_line(BOARD_MODEM, &modem.line)) {
                return false;
            }
            line_handle(modem.line.text);
        } else if (modem.data_call == modem.call && modem.state == CALL_OPEN) {
            return true;
        } else if (board_read(BOARD_MODEM, &stale)) {
            modem.data_left--;
        } else {
            return false;
        }
    }
}

static int call_connect(void *context) {
    (void)context;
    if (modem.state == CALL_NONE) {
        modem.state = CALL_DIALLING;
        number_write("AT+OPEN=", ++modem.call, ",");
        text_write(modem.host);
        number_write(",", modem.port, "\n");
    }
    data_is_next();
    return modem.state == CALL_DROPPED ? TILLONCE_STREAM_CLOSED : modem.state == CALL_OPEN;
}

static int call_send(void *context, const uint8_t *data, size_t size) {
    (void)context;
    if (modem.state != CALL_OPEN) {
        return TILLONCE_STREAM_CLOSED;
    }
    size = size < SEND_MAX ? size : SEND_MAX;
    number_write("AT+SEND=", modem.call, ",");
    number_write("", size, "\n");
    board_write(BOARD_MODEM, data, size);
    return (int)size;
}

static int call_receive(void *context, uint8_t *data, size_t size) {
    (void)context;
    size_t count = 0;
    while (count < size && data_is_next() && board_read(BOARD_MODEM, &data[count])) {
        modem.data_left--;
        count++;
    }
    return count == 0 && modem.state != CALL_OPEN ? TILLONCE_STREAM_CLOSED : (int)count;
}

static void call_close(void *context) {
    (void)context;
    if (modem.state != CALL_NONE) {
        number_write("AT+CLOSE=", modem.call, "\n");
    }
    modem.state = CALL_NONE;
}

static void call_abort(void *context) {
    (void)context;
    text_write("AT+ABORT\n");
    modem.state = CALL_NONE;
}

tillonce_stream modem_stream(const char *host, uint16_t port) {
    call_abort(NULL); // the modem may still hold a request from before the processor's reset
    modem.host = host;
    modem.port = port;
    return (tillonce_stream){.connect = call_connect,
                             .send = call_send,
                             .receive = call_receive,
                             .close = call_close,
                             .abort = call_abort};
}

bool modem_network_returned(void) {
    // The transport reads a call in progress. Were its news read here, it would sleep through them.
    if (modem.state == CALL_NONE) {
        data_is_next();
    }
    bool returned = modem.network_returned;
    modem.network_returned = false;
    return returned;
}
