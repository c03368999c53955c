// What a cashier reads must never invite a second payment, or the goods, too early.
#include "rig.h"

static void advice_never_says_more_than_is_known(void **state) {
    static const char *const verdicts[] = {
        "fail",         "declin",    "error", "Nothing was charged",
        "you may take", "no effect", "Paid",  "and over the goods"};
    static const tillonce_state unsettled[] = {TILLONCE_SENDING, TILLONCE_UNKNOWN, TILLONCE_PENDING,
                                               TILLONCE_REVIEW};
    for (size_t i = 0; i < COUNT(unsettled); i++) {
        for (int reason = 0; reason <= TILLONCE_REASON_LAST + 1; reason++) {
            for (int variant = 0; variant < 8; variant++) {
                tillonce_intent intent = {.state = unsettled[i],
                                          .reason = (tillonce_reason)reason,
                                          .kind = variant & 1 ? TILLONCE_REFUND : TILLONCE_PAYMENT,
                                          .cancel_requested = variant & 2,
                                          .other_endpoint = variant & 4};
                const char *advice = tillonce_advice(&intent);
                for (size_t j = 0; j < COUNT(verdicts); j++) {
                    assert_null(strstr(advice, verdicts[j]));
                }
                assert_true(intent.state != TILLONCE_UNKNOWN || strstr(advice, "do not"));
            }
        }
    }
}

static void assert_advice(tillonce_state state, tillonce_reason reason, const char *words) {
    assert_non_null(
        strstr(tillonce_advice(&(tillonce_intent){.state = state, .reason = reason}), words));
}

static void advice_names_the_cause_and_the_next_step(void **state) {
    assert_advice(TILLONCE_QUEUED, TILLONCE_REASON_WRONG_CLOCK, "clock is wrong");
    assert_advice(TILLONCE_UNKNOWN, TILLONCE_REASON_WRONG_CLOCK, "clock is wrong");
    assert_advice(TILLONCE_REVIEW, TILLONCE_REASON_UNRECOGNISED, "teach the profile");
    assert_advice(TILLONCE_FAILED, TILLONCE_REASON_DECLINED, "take another payment");
    assert_advice(TILLONCE_SUCCEEDED, TILLONCE_REASON_COMPLETED, "Hand over the goods");
    tillonce_intent refund = {.state = TILLONCE_SUCCEEDED, .kind = TILLONCE_REFUND};
    assert_null(strstr(tillonce_advice(&refund), "goods"));
}

static void names_are_stable_and_numbers_out_of_range_are_safe(void **state) {
    for (int reason = 1; reason <= TILLONCE_REASON_LAST; reason++) {
        assert_string_not_equal(tillonce_reason_name((tillonce_reason)reason), "");
    }
    assert_string_equal(tillonce_reason_name(TILLONCE_REASON_ACTION_REQUIRED), "action_required");
    assert_string_equal(tillonce_reason_name(TILLONCE_REASON_NONE), "");
    assert_string_equal(tillonce_kind_name(TILLONCE_REFUND), "refund");
    assert_string_equal(tillonce_state_name((tillonce_state)-1), "");
    assert_non_null(strstr(tillonce_strerror((tillonce_error)19), "does not know"));
    assert_string_equal(tillonce_version(), PROJECT_VERSION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(advice_never_says_more_than_is_known),
        cmocka_unit_test(advice_names_the_cause_and_the_next_step),
        cmocka_unit_test(names_are_stable_and_numbers_out_of_range_are_safe),
    };
    return RIG_RUN(tests);
}
