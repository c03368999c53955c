// A person's verdict.
#include "rig.h"

static tillonce_error resolve_as(uint32_t id, tillonce_state as) {
    tillonce_core *core = rig_core();
    return tillonce_core_resolve(core, rig_time(), id, as, "not in the dashboard");
}

STORY(nobody_may_call_it_failed_while_a_request_can_arrive) {
    for (int restarts = 0; restarts <= 2; restarts++) {
        rig_case("restarts %d", restarts);
        rig.vouches_wall = true;
        server_has_replay_only();
        net_once(TILLONCE_SEND, STRAGGLES(110 * SECOND));
        uint32_t id = rig_pay("A104");
        rig_settle(id);
        if (restarts == 1) {
            rig_restart(SECOND);
        } else if (restarts == 2) {
            rig_reboot(SECOND);
        }
        while (server.charges == 0) {
            expect_error(resolve_as(id, TILLONCE_FAILED), TOO_SOON);
            rig_wait(SECOND);
        }
        rig_wait(2 * MINUTE);
        expect_ok(resolve_as(id, TILLONCE_FAILED));
    }
}

STORY(it_may_be_called_paid_at_once) {
    server_has_replay_only();
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    uint32_t id = rig_pay("A104");
    rig_settle(id);
    expect_ok(resolve_as(id, TILLONCE_SUCCEEDED));
}

STORY(it_may_be_called_failed_at_once_when_the_only_send_was_answered) {
    server_has_replay_only();
    server_refuses_with(200, "{\"result\":\"no\"}");
    uint32_t id = rig_pay("A104");
    rig_settle(id);
    expect_ok(resolve_as(id, TILLONCE_FAILED));
}

STORY(open_result_is_not_given_up_before_a_try_at_closing_it) {
    server.retention_s = 7 * 24 * 3600;
    server_refuses_with(202, "{\"status\":\"pending\"}");
    expect_review(rig_pay("A104"), OVERDUE);
    assert_int_equal(net_sent(TILLONCE_CLOSE), 1);
    assert_false(net_request(TILLONCE_CLOSE, 0)->aborted);
}
