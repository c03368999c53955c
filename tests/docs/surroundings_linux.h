// What the manual's fragments of C take for granted: the reader's own variables and functions.
#include <poll.h>
#include <stdio.h>
#include <tillonce/core.h>
#include <tillonce/flash.h>
#include <tillonce/salvage.h>
#include <tillonce/seal.h>
#include <tillonce/self_test.h>
#include <tillonce/tillonce.h>

#define TILL_KEY_ID 1

extern tillonce_client *till;
extern tillonce_config config;
extern tillonce_storage storage, current, spare;
extern tillonce_entropy board_entropy;
extern const char *url, *token, *body;

tillonce_error chip_read(void *context, uint32_t offset, void *data, uint32_t size);
tillonce_error chip_program(void *context, uint32_t offset, const void *data, uint32_t size);
tillonce_error chip_erase(void *context, uint32_t sector);
void partitions_swap(void);

tillonce_callback payment_changed;
void screen_show(const char *text);
bool sale_save_outcome(const char *ref, const char *key, tillonce_state state);
