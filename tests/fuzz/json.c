// Any bytes, in any pieces, through the JSON reader and through jansson.
#include "input.h"
#include "oracle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input in = {data, size};
    uint32_t pieces = input_byte(&in);
    oracle_result result = oracle_check((const char *)in.data, in.size, pieces);
    if (result.fault != NULL) {
        invariant_broken(result.fault, __FILE__, __LINE__);
    }
    return 0;
}
