// The Mbed TLS seal, alone and under the core.
#include "../../sdk/core/journal/checksum.h"
#include "../../sdk/core/ledger/records.h"
#include "bench.h"
#include "unit.h"

#include <psa/crypto.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tillonce/posix.h>
#include <tillonce/seal.h>
#include <unistd.h>

#define FINISHED 6
#define NONCE_BYTES 12
#define MESSAGE_BYTES 40
#define SEALED_BYTES (MESSAGE_BYTES + TILLONCE_SEAL_OVERHEAD)

static bool key_give(void *context, uint8_t key[TILLONCE_SEAL_KEY_BYTES]) {
    (void)context;
    memset(key, 'a', TILLONCE_SEAL_KEY_BYTES); // as in bench_seal(0)
    return true;
}

static bool key_withhold(void *context, uint8_t key[TILLONCE_SEAL_KEY_BYTES]) {
    return !key_give(context, key);
}

// Always the same bytes. It fails while its context is false.
static bool stuck_fill(void *context, uint8_t bytes[16]) {
    memset(bytes, 7, 16);
    return !context || *(const bool *)context;
}

static const tillonce_entropy stuck_entropy = {.fill = stuck_fill};

static void sealer_expect(tillonce_seal_options options, tillonce_sealer *sealer,
                          tillonce_error error) {
    options.entropy = options.entropy ? options.entropy : &tillonce_system_entropy;
    assert_int_equal(tillonce_sealer_open(&options, sealer), error);
}

static bool round_trip(const tillonce_seal *sealing, const tillonce_seal *opening,
                       uint8_t filling) {
    uint8_t plain[MESSAGE_BYTES];
    uint8_t message[SEALED_BYTES];
    memset(plain, filling, sizeof plain);
    memcpy(message, plain, sizeof plain);
    return sealing->seal(sealing->context, "label", 5, message, MESSAGE_BYTES) &&
           memcmp(message, plain, sizeof plain) != 0 &&
           opening->open(opening->context, "label", 5, message, MESSAGE_BYTES) &&
           memcmp(message, plain, sizeof plain) == 0;
}

static void test_any_change_to_a_message_is_refused(void **state) {
    (void)state;
    const tillonce_seal *seal = bench_seal(0);
    assert_true(round_trip(seal, seal, 1));
    assert_false(round_trip(seal, bench_seal(1), 1));
    uint8_t sealed[SEALED_BYTES] = {0};
    assert_true(seal->seal(seal->context, "label", 5, sealed, MESSAGE_BYTES));
    for (size_t at = 0; at <= sizeof sealed; at++) {
        uint8_t changed[SEALED_BYTES + 1] = {0};
        memcpy(changed, sealed, sizeof sealed);
        changed[at] ^= 1;
        const char *label = at < sizeof sealed ? "label" : "other";
        assert_false(seal->open(seal->context, label, 5, changed, MESSAGE_BYTES));
    }
}

static void test_unusable_options(void **state) {
    (void)state;
    tillonce_sealer sealer;
    tillonce_seal_options no_entropy = {.get_key = key_give};
    assert_int_equal(tillonce_sealer_open(&no_entropy, &sealer), TILLONCE_ERR_CONFIG);
    sealer_expect((tillonce_seal_options){.get_key = key_give, .reserved[3] = 1}, &sealer,
                  TILLONCE_ERR_CONFIG);
    sealer_expect((tillonce_seal_options){0}, &sealer, TILLONCE_ERR_CONFIG);
    sealer_expect((tillonce_seal_options){.get_key = key_give, .psa_key_id = 1}, &sealer,
                  TILLONCE_ERR_CONFIG);
    sealer_expect((tillonce_seal_options){.get_key = key_withhold}, &sealer, TILLONCE_ERR_SEAL);
    sealer_expect((tillonce_seal_options){.psa_key_id = 4711}, &sealer, TILLONCE_ERR_SEAL);
    tillonce_sealer_close(&sealer);

    bool works = false;
    tillonce_entropy fickle = {.context = &works, .fill = stuck_fill};
    tillonce_seal_options options = {.get_key = key_give, .entropy = &fickle};
    // More often than PSA has key slots, so that a leaked one shows.
    for (int i = 0; i < 40; i++) {
        works = false;
        sealer_expect(options, &sealer, TILLONCE_ERR_ENTROPY);
        works = true;
        sealer_expect(options, &sealer, TILLONCE_OK);
        works = false;
        assert_false(round_trip(&sealer.seal, &sealer.seal, 1));
        tillonce_sealer_close(&sealer);
    }
}

static psa_key_id_t key_import(psa_key_usage_t usage) {
    uint8_t key[TILLONCE_SEAL_KEY_BYTES];
    key_give(NULL, key);
    psa_key_attributes_t attributes = psa_key_attributes_init();
    psa_set_key_type(&attributes, PSA_KEY_TYPE_AES);
    psa_set_key_algorithm(&attributes, PSA_ALG_GCM);
    psa_set_key_usage_flags(&attributes, usage);
    psa_key_id_t id;
    assert_int_equal(psa_crypto_init(), PSA_SUCCESS);
    assert_int_equal(psa_import_key(&attributes, key, sizeof key, &id), PSA_SUCCESS);
    return id;
}

static void lock_count(void *context, bool take) {
    int *calls = context;
    assert_int_equal(take, *calls % 2 == 0);
    ++*calls;
}

static void test_a_key_that_psa_holds(void **state) {
    (void)state;
    tillonce_sealer sealer;
    psa_key_id_t id = key_import(PSA_KEY_USAGE_ENCRYPT);
    sealer_expect((tillonce_seal_options){.psa_key_id = id}, &sealer, TILLONCE_ERR_SEAL);
    assert_int_equal(sealer.psa_status, PSA_ERROR_NOT_PERMITTED);
    assert_int_equal(psa_destroy_key(id), PSA_SUCCESS);

    int calls = 0;
    id = key_import(PSA_KEY_USAGE_ENCRYPT | PSA_KEY_USAGE_DECRYPT);
    sealer_expect((tillonce_seal_options){.context = &calls, .psa_key_id = id, .lock = lock_count},
                  &sealer, TILLONCE_OK);
    calls = 0;
    assert_true(round_trip(&sealer.seal, bench_seal(0), 1));
    assert_int_equal(calls, 2);
    tillonce_sealer_close(&sealer);
    assert_int_equal(psa_destroy_key(id), PSA_SUCCESS);
}

static atomic_int threads_in_psa;
static atomic_bool psa_was_shared;

// A race inside PSA seldom shows, so the linker sends one of its calls through here, to linger.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
psa_status_t __real_psa_hash_abort(psa_hash_operation_t *operation);
psa_status_t __wrap_psa_hash_abort(psa_hash_operation_t *operation);
psa_status_t __wrap_psa_hash_abort(psa_hash_operation_t *operation) {
    if (++threads_in_psa > 1) {
        psa_was_shared = true;
    }
    usleep(10);
    threads_in_psa--;
    return __real_psa_hash_abort(operation);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void *sealers_churn(void *shared) {
    bool sound = true;
    for (int i = 0; i < 100 && sound; i++) {
        tillonce_sealer own;
        tillonce_seal_options options = {.get_key = key_give, .entropy = &tillonce_system_entropy};
        sound = tillonce_sealer_open(&options, &own) == TILLONCE_OK &&
                round_trip(&own.seal, shared, (uint8_t)i);
        tillonce_sealer_close(&own);
    }
    return sound ? shared : NULL;
}

static void test_threads_take_turns_in_psa(void **state) {
    (void)state;
    pthread_t threads[4];
    void *shared = (void *)bench_seal(0);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, sealers_churn, shared), 0);
    }
    for (int i = 0; i < 4; i++) {
        void *result;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
    assert_false(psa_was_shared);
}

static void test_a_forked_child_draws_other_nonces(void **state) {
    (void)state;
    const tillonce_seal *seal = bench_seal(0);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    uint8_t own[SEALED_BYTES] = {0};
    bool sealed = seal->seal(seal->context, "label", 5, own, MESSAGE_BYTES);
    if (child == 0) {
        _exit(!sealed || write(ends[1], own, sizeof own) != sizeof own);
    }
    close(ends[1]);
    uint8_t other[SEALED_BYTES];
    assert_int_equal(read(ends[0], other, sizeof other), sizeof other);
    close(ends[0]);
    waitpid(child, NULL, 0);
    assert_true(sealed);
    assert_memory_not_equal(own + sizeof own - NONCE_BYTES, other + sizeof own - NONCE_BYTES,
                            NONCE_BYTES);
}

// Sees every message that a core seals, the ones that a power cut loses too.
typedef struct witness {
    tillonce_sealer sealer;
    uint8_t trailers[4096][TILLONCE_SEAL_OVERHEAD];
    size_t count;
    size_t repeats; // of a nonce
    size_t reuses;  // those of them that sealed another message
} witness;

static bool witness_seal(void *context, const void *label, size_t label_size, uint8_t *data,
                         size_t size) {
    witness *seen = context;
    assert_true(seen->sealer.seal.seal(&seen->sealer, label, label_size, data, size));
    for (size_t i = 0; i < seen->count; i++) {
        bool repeat = memcmp(seen->trailers[i] + 16, data + size + 16, NONCE_BYTES) == 0;
        seen->repeats += repeat;
        seen->reuses += repeat && memcmp(seen->trailers[i], data + size, 16) != 0;
    }
    assert_true(seen->count < 4096);
    memcpy(seen->trailers[seen->count++], data + size, TILLONCE_SEAL_OVERHEAD);
    return true;
}

// Restores one copy again and again, sells something on it, and cuts the power.
static void restores_watch(witness *seen, const tillonce_entropy *entropy) {
    bench rig;
    bench_begin(&rig, &bench_flash, bench_seal(0), FINISHED);
    medium_copy(rig.target, rig.source, 0);
    tillonce_seal seal = {.context = seen, .seal = witness_seal, .open = bench_seal(0)->open};
    for (uint32_t turn = 0; turn < 240; turn++) {
        sealer_expect((tillonce_seal_options){.get_key = key_give, .entropy = entropy},
                      &seen->sealer, TILLONCE_OK);
        medium_copy(rig.source, rig.target, turn);
        rig.till->chance = 99;
        for (uint32_t boot = 0; boot < 2; boot++) {
            medium_reboot(rig.source);
            uint64_t haunted = rig.source->counters.haunted;
            tillonce_error error = shop_open(rig.till, rig.config.source, &seal, false);
            // With ECC, a program may fail once where the cut left a trace that does not show.
            if (error == TILLONCE_ERR_STORAGE && rig.source->counters.haunted != haunted) {
                error = shop_open(rig.till, rig.config.source, &seal, false);
            }
            assert_int_equal(error, TILLONCE_OK);
            medium_plan(rig.source, MEDIUM_CUT, turn % 8);
            tillonce_intent intent;
            shop_tap(rig.till, 100 + turn / 4 * 2 + boot, SHOP_PAID, &intent);
        }
        medium_reboot(rig.source);
        tillonce_sealer_close(&seen->sealer);
    }
    assert_true(seen->count >= 480);
    bench_end(&rig);
}

static void test_no_nonce_repeats_after_cuts_and_restores(void **state) {
    (void)state;
    static witness seen;
    restores_watch(&seen, &tillonce_system_entropy);
    assert_int_equal(seen.repeats, 0);
}

static void test_a_stuck_generator_repeats_a_nonce_only_for_the_same_message(void **state) {
    (void)state;
    static witness seen;
    restores_watch(&seen, &stuck_entropy);
    assert_int_not_equal(seen.repeats, 0);
    assert_int_equal(seen.reuses, 0);
}

static void test_only_a_plain_store_shows_bodies_and_answers(void **state) {
    (void)state;
    for (int sealed = 0; sealed < 2; sealed++) {
        bench rig;
        bench_begin(&rig, &bench_file, sealed ? bench_seal(0) : NULL, FINISHED);
        assert_int_equal(bench_find(rig.source, "BODY-") == 0, sealed);
        assert_int_equal(bench_find(rig.source, "ANSWER-") == 0, sealed);
        assert_int_equal(bench_find(rig.source, "/payments") == 0, sealed);
        bench_end(&rig);
    }
}

static void test_each_key_mistake_has_its_error_and_changes_nothing(void **state) {
    (void)state;
    const tillonce_seal *made_with[] = {bench_seal(0), bench_seal(0), NULL};
    const tillonce_seal *opened_with[] = {bench_seal(1), NULL, bench_seal(0)};
    const tillonce_error errors[] = {TILLONCE_ERR_WRONG_KEY, TILLONCE_ERR_SEALED,
                                     TILLONCE_ERR_NOT_SEALED};
    for (unsigned i = 0; i < 6; i++) {
        bench rig;
        bench_begin(&rig, i < 3 ? &bench_flash : &bench_file, made_with[i % 3], FINISHED);
        // A torn tail, which an open that succeeded would write after.
        tillonce_intent intent;
        medium_plan(rig.source, MEDIUM_CUT, 0);
        assert_int_equal(shop_sell(rig.till, SHOP_PAID, false, &intent), TILLONCE_ERR_IN_DOUBT);
        medium_reboot(rig.source);
        medium_counters before = rig.source->counters;
        assert_int_equal(shop_open(rig.till, rig.config.source, opened_with[i % 3], true),
                         errors[i % 3]);
        assert_int_equal(rig.source->counters.programs, before.programs);
        assert_int_equal(rig.source->counters.erases, before.erases);
        bench_end(&rig);
    }
}

typedef struct secret {
    uint8_t *frame;
    uint32_t frame_size;
    uint8_t *bytes;
    uint32_t size;
} secret;

// The only record of this type and id, found without the core's help.
static secret secret_find(const medium *store, uint32_t type, uint32_t id) {
    for (uint32_t at = 0; at + 256 < store->size; at++) {
        uint8_t *frame = store->bytes + at;
        tlo_record record;
        if (frame[0] == type && tlo_get32(frame) >> 8U < 248 &&
            tlo_record_decode(&record, frame, frame[1] + TLO_FRAME_BYTES) &&
            record.value[TLO_ID] == id) {
            return (secret){frame, record.size, (uint8_t *)record.secret.bytes, record.secret.size};
        }
    }
    abort();
}

// Puts other bytes in a secret's place, and makes the record's CRC fit them.
static void secret_replace(const medium *store, secret place, const uint8_t *bytes) {
    uint8_t *check = place.frame + place.frame_size - 4;
    uint32_t salt =
        tlo_get32(check) ^ tlo_crc32(&store->storage, 0, place.frame, place.frame_size - 4);
    memcpy(place.bytes, bytes, place.size);
    tlo_put32(check, salt ^ tlo_crc32(&store->storage, 0, place.frame, place.frame_size - 4));
}

static void test_a_moved_or_altered_secret_is_refused(void **state) {
    (void)state;
    for (unsigned i = 0; i < 4; i++) {
        bench rig;
        bench_begin(&rig, &bench_flash, bench_seal(0), FINISHED);
        uint32_t type = i % 2 ? TLO_STATUS : TLO_INTENT;
        secret victim = secret_find(rig.source, type, FINISHED + 1);
        secret donor = secret_find(rig.source, type, FINISHED + (i < 2 ? 1 : 2));
        assert_int_equal(victim.size, donor.size);
        uint8_t bytes[256];
        memcpy(bytes, donor.bytes, donor.size);
        bytes[3] ^= i < 2;
        secret_replace(rig.source, victim, bytes);

        const char *text;
        size_t size;
        tillonce_part part = i % 2 ? TILLONCE_PART_RESPONSE : TILLONCE_PART_BODY;
        assert_int_equal(shop_open(rig.till, rig.config.source, bench_seal(0), false), TILLONCE_OK);
        assert_int_equal(tillonce_core_read(rig.till->core, FINISHED + 1, part, &text, &size),
                         TILLONCE_ERR_DAMAGED);
        tillonce_check_report report;
        assert_int_equal(shop_open(rig.till, rig.config.source, bench_seal(0), false), TILLONCE_OK);
        assert_int_equal(tillonce_core_check(rig.till->core, &report), TILLONCE_ERR_DAMAGED);
        assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
        assert_int_equal(rig.report.secrets_lost, 1);
        assert_int_equal(bench_harm(&rig, rig.target), 0);
        bench_end(&rig);
    }
}

static void test_compaction_leaves_no_finished_body_or_answer(void **state) {
    (void)state;
    for (unsigned i = 0; i < 8; i++) {
        bench rig;
        bench_begin(&rig, i < 4 ? &bench_flash : &bench_file, i % 2 ? bench_seal(0) : NULL,
                    FINISHED);
        secret found = secret_find(rig.source, i / 2 % 2 ? TLO_STATUS : TLO_INTENT, FINISHED + 1);
        uint8_t bytes[256];
        memcpy(bytes, found.bytes, found.size);
        assert_int_equal(tillonce_core_compact(rig.till->core), TILLONCE_OK);
        assert_non_null(memmem(rig.source->bytes, rig.source->size, bytes, found.size));
        assert_int_equal(tillonce_core_acknowledge(rig.till->core, FINISHED + 1, TILLONCE_SYNC),
                         TILLONCE_OK);
        assert_int_equal(tillonce_core_compact(rig.till->core), TILLONCE_OK);
        medium_reboot(rig.source);
        assert_null(memmem(rig.source->bytes, rig.source->size, bytes, found.size));
        bench_end(&rig);
    }
}

static void test_card_data_needs_a_seal(void **state) {
    (void)state;
    for (int sealed = 0; sealed < 2; sealed++) {
        bench rig;
        bench_begin(&rig, &bench_flash, sealed ? bench_seal(0) : NULL, FINISHED);
        tillonce_operation sale = {.ref = "card",
                                   .path = "/payments",
                                   .body = "{\"number\":\"4242424242424242\",\"cvc\":\"123\"}"};
        tillonce_intent intent;
        assert_int_equal(
            tillonce_core_submit(rig.till->core, &rig.till->now, &sale, TILLONCE_SYNC, &intent),
            sealed ? TILLONCE_OK : TILLONCE_ERR_CARD_DATA);
        assert_int_equal(bench_find(rig.source, "42424242"), 0);
        bench_end(&rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_change_to_a_message_is_refused),
        cmocka_unit_test(test_unusable_options),
        cmocka_unit_test(test_a_key_that_psa_holds),
        cmocka_unit_test(test_threads_take_turns_in_psa),
        cmocka_unit_test(test_a_forked_child_draws_other_nonces),
        cmocka_unit_test(test_no_nonce_repeats_after_cuts_and_restores),
        cmocka_unit_test(test_a_stuck_generator_repeats_a_nonce_only_for_the_same_message),
        cmocka_unit_test(test_only_a_plain_store_shows_bodies_and_answers),
        cmocka_unit_test(test_each_key_mistake_has_its_error_and_changes_nothing),
        cmocka_unit_test(test_a_moved_or_altered_secret_is_refused),
        cmocka_unit_test(test_compaction_leaves_no_finished_body_or_answer),
        cmocka_unit_test(test_card_data_needs_a_seal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
