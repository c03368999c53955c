#include "gauge.h"

#define PAINT 0x5AA5C33CU

// The two ends of the stack, from the linker script.
extern volatile uint32_t heap_end[] __asm__("__heap_end");
extern uint32_t stack_top[] __asm__("__stack");

void gauge_paint(void) {
    for (volatile uint32_t *word = heap_end; (uintptr_t)word < gauge_stack_pointer(); word++) {
        *word = PAINT;
    }
}

uintptr_t gauge_lowest(void) {
    const volatile uint32_t *word = heap_end;
    while (*word == PAINT) {
        word++;
    }
    return (uintptr_t)word;
}

size_t gauge_peak(void) {
    return (uintptr_t)stack_top - gauge_lowest();
}
