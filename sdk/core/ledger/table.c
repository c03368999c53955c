#include "table.h"

void tlo_table_init(tlo_table *table, tlo_entry *entries, uint32_t capacity) {
    memset(entries, 0, capacity * sizeof *entries);
    *table = (tlo_table){.entries = entries, .capacity = capacity};
}

// The pointer to the intent's entry, or the empty one at the end of its bucket.
static tlo_entry **pointer_to_entry(const tlo_table *table, uint32_t id) {
    tlo_entry **pointer = &table->entries[id % table->capacity].bucket;
    while (*pointer != NULL && (*pointer)->id != id) {
        pointer = &(*pointer)->next;
    }
    return pointer;
}

tlo_entry *tlo_table_find(const tlo_table *table, uint32_t id) {
    return *pointer_to_entry(table, id);
}

tlo_entry *tlo_table_add(tlo_table *table, uint32_t id) {
    TLO_INVARIANT(id != 0 && tlo_table_find(table, id) == NULL);
    if (table->live == table->capacity) {
        return NULL;
    }
    tlo_entry *entry = table->first_free;
    if (entry != NULL) {
        table->first_free = entry->next;
    } else {
        entry = &table->entries[table->touched++];
    }
    *entry = (tlo_entry){.id = id, .bucket = entry->bucket};
    *pointer_to_entry(table, id) = entry;
    table->live++;
    return entry;
}

void tlo_table_remove(tlo_table *table, tlo_entry *entry) {
    *pointer_to_entry(table, entry->id) = entry->next;
    *entry = (tlo_entry){.bucket = entry->bucket, .next = table->first_free};
    table->first_free = entry;
    table->live--;
}
