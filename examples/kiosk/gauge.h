// Measures the stack by painting it.
#ifndef KIOSK_GAUGE_H
#define KIOSK_GAUGE_H

#include <stddef.h>
#include <stdint.h>

static inline __attribute__((always_inline)) uintptr_t gauge_stack_pointer(void) {
    uintptr_t pointer;
    __asm__ volatile("mov %0, sp" : "=r"(pointer));
    return pointer;
}

// Paints all that is free.
void gauge_paint(void);

// The lowest address that has been written since.
uintptr_t gauge_lowest(void);

// The most that has been in use since, in bytes.
size_t gauge_peak(void);

#endif
