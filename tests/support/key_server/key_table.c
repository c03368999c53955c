#include "key_server.h"

#include <stdio.h>
#include <string.h>

key_record *key_table_find(key_table *table, const char *key) {
    return key_table_find_in(table, 0, key);
}

key_record *key_table_find_in(key_table *table, uint32_t account, const char *key) {
    // The newest keys are asked about most.
    for (size_t i = table->count; i-- > 0;) {
        if (table->records[i].account == account && strcmp(table->records[i].key, key) == 0) {
            return &table->records[i];
        }
    }
    if (table->count == table->capacity) {
        return NULL;
    }
    key_record *added = &table->records[table->count];
    *added = (key_record){.state = KEY_ABSENT, .account = account};
    snprintf(added->key, sizeof added->key, "%s", key);
    snprintf(added->id, sizeof added->id, "op_%u", (unsigned)table->count++);
    return added;
}

key_record *key_table_find_id(const key_table *table, const char *id) {
    for (size_t i = table->count; i-- > 0;) {
        if (strcmp(table->records[i].id, id) == 0) {
            return &table->records[i];
        }
    }
    return NULL;
}
