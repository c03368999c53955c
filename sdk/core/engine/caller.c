#include "caller.h"

#include "../journal/checksum.h"

// So many bits take four bytes in a record.
#define PRINT_MASK 0x0FFFFFFFU

uint32_t tlo_print_with(uint32_t print, uint32_t salt, const char *text) {
    uint32_t sum = (print + tlo_software_crc32(salt, text, strlen(text))) & PRINT_MASK;
    return tlo_max(sum, TLO_RECORD_LOST + 1);
}

tlo_caller tlo_caller_of(tlo_caller latest, uint32_t credential) {
    return credential == latest.credential ? latest : (tlo_caller){.credential = credential};
}
