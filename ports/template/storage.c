#include "board.h"
#include "port.h"

#include <tillonce/flash.h>

static tillonce_error error_of(board_flash_status status) {
    return status == BOARD_FLASH_DONE ? TILLONCE_OK : TILLONCE_ERR_STORAGE;
}

static tillonce_error partition_read(void *context, uint32_t offset, void *data, uint32_t size) {
    (void)context;
    board_flash_status status = board_flash_read(BOARD_FLASH_START + offset, data, size);
    // A power cut leaves such words, and recovery steps over them.
    return status == BOARD_FLASH_ECC_ERROR ? TILLONCE_ERR_UNREADABLE : error_of(status);
}

static tillonce_error partition_program(void *context, uint32_t offset, const void *data,
                                        uint32_t size) {
    (void)context;
    return error_of(board_flash_program(BOARD_FLASH_START + offset, data, size));
}

static tillonce_error partition_erase(void *context, uint32_t sector) {
    (void)context;
    return error_of(board_flash_erase(BOARD_FLASH_START + sector * BOARD_FLASH_SECTOR_SIZE));
}

tillonce_error port_storage(tillonce_storage *storage) {
    static const tillonce_flash partition = {
        .read = partition_read,
        .program = partition_program,
        .erase = partition_erase,
        .sector_size = BOARD_FLASH_SECTOR_SIZE,
        .sector_count = BOARD_FLASH_SECTORS,
        .unit = BOARD_FLASH_UNIT,
        .blank = BOARD_FLASH_BLANK,
    };
    return tillonce_flash_storage(&partition, storage);
}
