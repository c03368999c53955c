// What the template needs of your board.
#ifndef TILLONCE_TEMPLATE_BOARD_H
#define TILLONCE_TEMPLATE_BOARD_H

#include <tillonce/ports.h>

// The partition. Nothing else may write to it, a firmware update included.
#define BOARD_FLASH_START 0x000C0000U
#define BOARD_FLASH_SECTOR_SIZE 4096U
#define BOARD_FLASH_SECTORS 64U
#define BOARD_FLASH_UNIT 8U
#define BOARD_FLASH_BLANK 0xFFU

typedef enum board_flash_status {
    BOARD_FLASH_DONE,
    BOARD_FLASH_FAILED,
    BOARD_FLASH_ECC_ERROR, // on many chips a bus fault or an NMI, which your handler must catch
} board_flash_status;

// Each waits until the chip is idle, and invalidates any cache of what it changed.
board_flash_status board_flash_read(uint32_t address, void *data, uint32_t size);
board_flash_status board_flash_program(uint32_t address, const void *data, uint32_t size);
board_flash_status board_flash_erase(uint32_t address);

// From a true random generator, or a DRBG seeded by one. False on any health-test error. Never
// fall back on a serial number, a clock or rand(): two sales with one key are charged as one.
bool board_random_word(uint32_t *word);

// Milliseconds since reset, from a timer that also runs in sleep. It may wrap.
uint32_t board_ticks_ms(void);
// Unix seconds once the clock has been set from a source that you trust; 0 before that.
uint32_t board_trusted_time(void);

// An HTTPS client for one request at a time, such as a modem's. It verifies the server, adds the
// base URL and the credential, and never retries or follows a redirect. No call blocks.
typedef enum board_http_kind {
    BOARD_HTTP_WAITING,
    BOARD_HTTP_CONNECTED, // the handshake is done, and no byte of the request has left
    BOARD_HTTP_HEADER,
    BOARD_HTTP_BODY,
    BOARD_HTTP_COMPLETE, // the whole answer has come
    BOARD_HTTP_FAILED,
} board_http_kind;

typedef struct board_http_event {
    board_http_kind kind;
    const char *name; // of a header, with its value
    const char *value;
    const void *data; // a piece of the body
    size_t size;
    uint32_t status;         // when complete
    tillonce_reason failure; // when failed: one of those that tillonce_ending lists
} board_http_event;

// Copies the request and starts to connect. Nothing of it is sent before board_http_send().
// Returns the credential that it will carry, or "".
const char *board_http_begin(const tillonce_request *request);
void board_http_send(void);
board_http_event board_http_next(void);
// After this, no byte of the request may leave.
void board_http_end(void);

#endif
