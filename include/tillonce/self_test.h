// Checks a storage port on the device, before the journal is trusted to it. It needs no heap and
// no other part of tillonce, and it overwrites the whole storage.
//
//     tillonce_self_test_write(&storage, false, scratch, sizeof scratch);
//     cut the power, and start again;
//     tillonce_self_test_verify(&storage, scratch, sizeof scratch);
//
// It cannot show how the chip behaves when power fails in the middle of a write.
#ifndef TILLONCE_SELF_TEST_H
#define TILLONCE_SELF_TEST_H

#include <tillonce/ports.h>

#ifdef __cplusplus
extern "C" {
#endif

// The least scratch memory for a storage with this unit. More allows longer calls.
#define TILLONCE_SELF_TEST_SCRATCH(unit) ((size_t)(unit) + 1024)
// The same as a function, for other languages.
TILLONCE_API size_t tillonce_self_test_scratch(uint32_t unit);

typedef struct tillonce_self_test_result {
    const char *fault; // in English; NULL if the port passed
    uint32_t offset;   // where it showed
    uint32_t reserved[2];
} tillonce_self_test_result;

// Erases, programs and reads every block, and leaves a pattern. Storage that is not blank may
// hold open payments, so it is refused unless `wipe` is true.
TILLONCE_API tillonce_self_test_result tillonce_self_test_write(const tillonce_storage *storage,
                                                                bool wipe, void *scratch,
                                                                size_t scratch_size);

// Checks that the pattern outlived the power cut. Only if it did is the storage erased.
TILLONCE_API tillonce_self_test_result tillonce_self_test_verify(const tillonce_storage *storage,
                                                                 void *scratch,
                                                                 size_t scratch_size);

#ifdef __cplusplus
}
#endif

#endif
