// The events to come: a binary heap, by time and then by order of arrival. Past the heap's end
// stand the numbers of the slots that are free again.
#include "world.h"

void agenda_clear(world *w) {
    w->agenda.count = 0;
    w->agenda.slots_made = 0;
    w->agenda.serial = 0;
}

static bool is_before(const agenda *a, uint32_t left, uint32_t right) {
    if (a->heap[left].at != a->heap[right].at) {
        return a->heap[left].at < a->heap[right].at;
    }
    return a->heap[left].serial < a->heap[right].serial;
}

static void swap(agenda *a, uint32_t left, uint32_t right) {
    appointment held = a->heap[left];
    a->heap[left] = a->heap[right];
    a->heap[right] = held;
}

event *agenda_add(world *w, uint64_t delay, scope whose, handler *handle) {
    agenda *a = &w->agenda;
    if (a->count == EVENTS_MAX) {
        world_fail(w, NULL, "broken promise 5 (an end): requests pile up without limit");
    }
    uint32_t at = a->count++;
    uint32_t slot = at == a->slots_made ? a->slots_made++ : a->heap[at].slot;
    a->heap[at] = (appointment){w->now + delay, a->serial++, slot};
    for (; at > 0 && is_before(a, at, (at - 1) / 2); at = (at - 1) / 2) {
        swap(a, at, (at - 1) / 2);
    }
    a->slots[slot] = (event){.handle = handle, .scope = whose, .run = w->device.run};
    return &a->slots[slot];
}

uint64_t agenda_due(const world *w) {
    return w->agenda.count ? w->agenda.heap[0].at : NEVER;
}

void agenda_take(world *w, event *next) {
    agenda *a = &w->agenda;
    *next = a->slots[a->heap[0].slot];
    swap(a, 0, --a->count);
    for (uint32_t at = 0, child = 1; child < a->count; at = child, child = 2 * at + 1) {
        if (child + 1 < a->count && is_before(a, child + 1, child)) {
            child++;
        }
        if (!is_before(a, child, at)) {
            return;
        }
        swap(a, at, child);
    }
}
