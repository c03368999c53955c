"""check-server, against servers with known faults."""

import json
import os
import pty

from gateway import CANCEL, LOOKUP, SEND, answer, no_route, reply, result, serve, store_late
from merchant import Server
from till import COMMAND, Running, TillTest

BODY = '{"order":"check-{trial}","amount":1250}'
# Eight requests that are released together arrive well within this.
WORK_S = 0.5


class CheckTest(TillTest):
    def line(self, *words):
        return [COMMAND, "check-server", "--url", self.gateway.url, "--data", BODY, *words]

    def check(self, code, *words, **running):
        """Returns each trial's finding. The texts and the summary are kept in the test."""
        done = Running(self.line("--confirm-sandbox", "--json", *words), **running).finish()
        self.assertEqual(done.code, code, done)
        *trials, self.summary = done.rows
        self.texts = {row["trial"]: row["text"] for row in trials}
        return {row["trial"]: row["finding"] for row in trials}

    def use_backend(self, **habits):
        self.gateway.always(SEND, store_late(**habits))
        self.gateway.always(LOOKUP, no_route)
        self.gateway.always(CANCEL, no_route)


class Confirmation(CheckTest):
    def test_nothing_is_sent_without_it(self):
        self.expect_error(Running(self.line()).finish(), 2, "--confirm-sandbox")
        self.assertEqual(self.gateway.requests, [])

    def test_a_terminal_must_be_told_yes(self):
        for typed, code in ((b"\n", 2), (b"y\n", 2), (b"yes\n", 0)):
            self.assertEqual(self.gateway.requests, [])
            keyboard, terminal = pty.openpty()
            self.addCleanup(os.close, keyboard)
            self.addCleanup(os.close, terminal)
            os.write(keyboard, typed)
            done = Running(self.line(), stdin=terminal).finish()
            self.assertEqual(done.code, code, done)
        self.assertIn(f"should show {len(self.gateway.charges)} operations", done.out)

    def test_a_live_key_is_refused(self):
        for token in ("sk_live_1", "rk_live_1", "live_1"):
            done = Running(self.line("--confirm-sandbox"), token=token).finish()
            self.expect_error(done, 2, "live key")
            self.assertNotIn(token, done.err)
        self.assertEqual(self.gateway.requests, [])

    def test_bad_usage_is_named(self):
        for words in (("--path", "payments"), ("--url", "shop"), ("--profile", "nope")):
            self.expect_error(Running(self.line("--confirm-sandbox", *words)).finish(), 2, words[0])
        self.assertEqual(self.gateway.requests, [])


class SoundServers(CheckTest):
    def test_the_reference_server_passes_every_trial(self):
        server = Server(self.folder / "server.db")
        self.addCleanup(server.stop)
        body = '{"amount":1250,"order":"{trial}","simulate":{"work_ms":500}}'
        findings = self.check(0, "--url", server.url, "--data", body, token="demo")
        self.assertEqual(list(findings.values()), ["pass"] * 7)
        orders = [entry["order"] for entry in server.ledger()]
        self.assertEqual((len(orders), len(set(orders))), (self.summary["operations"],) * 2)
        self.assertEqual(
            self.summary["profile"], {"extends": "generic", "atomic": True, "key_ttl_s": 86400}
        )

    def test_missing_queries_are_only_noted_and_the_advice_is_a_profile(self):
        self.gateway.always(LOOKUP, no_route)
        self.gateway.always(CANCEL, no_route)
        findings = self.check(0)
        self.assertEqual((findings["lookup"], findings["cancel"]), ("note", "note"))
        self.assertEqual(self.summary["operations"], len(self.gateway.charges))
        advice = self.file(json.dumps(self.summary["profile"]).encode(), "advice.json")
        self.expect(self.submit("--profile", advice), "succeeded")


class FaultyServers(CheckTest):
    def test_keys_that_are_stored_after_the_charge(self):
        self.use_backend(work_s=WORK_S)
        findings = self.check(10)
        self.assertEqual((findings["replay"], findings["concurrent duplicates"]), ("pass", "fail"))
        self.assertIn("stores keys late", self.texts["concurrent duplicates"])
        keys = [charge.key for charge in self.gateway.charges]
        self.assertGreater(len(keys), len(set(keys)))
        profile = self.summary["profile"]
        self.assertEqual((profile["atomic"], profile["atomic_with_lookup"]), (False, False))

    def test_keys_in_the_body_that_are_stored_after_the_charge(self):
        self.use_backend(work_s=WORK_S, key_of=lambda sent: json.loads(sent.body)["idempotencyKey"])
        findings = self.check(10, "--profile", "key-in-body")
        self.assertEqual((findings["replay"], findings["concurrent duplicates"]), ("pass", "fail"))

    def test_keys_that_are_stored_after_the_answer(self):
        self.use_backend(store_after_s=2)
        self.check(10)
        self.assertIn("stores keys late", self.texts["concurrent duplicates"])
        self.assertNotEqual(self.summary["profile"].get("key_ttl_s"), 0)

    def test_no_deduplication(self):
        self.use_gateway(deduplicate=False)
        self.assertEqual(self.check(10), {"operation": "pass", "replay": "fail"})
        self.assertEqual(self.summary["profile"]["key_ttl_s"], 0)

    def test_keys_that_are_bound_to_the_body(self):
        self.use_backend(key_of=lambda request: f"{request.key} {request.body!r}")
        self.assertEqual(self.check(10)["changed body"], "fail")

    def test_a_cancel_that_closes_nothing(self):
        self.gateway.always(
            CANCEL, lambda call: call.send(answer(200, {"key": call.request.key, "state": "cancelled"}))
        )
        self.assertEqual(self.check(10)["cancel"], "fail")
        self.assertIsNone(self.summary["profile"]["close"])

    def test_a_lookup_that_lags(self):
        self.gateway.always(
            LOOKUP, lambda call: call.send(answer(404, {"key": call.request.key, "state": "absent"}))
        )
        self.assertEqual(self.check(10)["lookup"], "fail")
        self.assertIsNone(self.summary["profile"]["lookup"])

    def test_a_key_that_stays_held_after_a_hang_up(self):
        keys = []

        def hold_the_last(call):
            if call.request.key not in keys:
                keys.append(call.request.key)
            # Two operations, a replay and three races come before the hang-up.
            (reply(409) if keys.index(call.request.key) == 6 else serve)(call)

        self.use_backend()
        self.gateway.always(SEND, hold_the_last)
        self.assertEqual(self.check(10, "--wait", "5")["dropped connection"], "fail")

    def test_a_result_that_the_profile_does_not_know(self):
        self.gateway.next(SEND, result(200, {"id": "odd", "status": "success"}))
        self.assertEqual(self.check(10)["operation"], "fail")


class Amounts(CheckTest):
    def check_operation(self, code, members, *words):
        """Only the first trial matters, so the server fails all that follows it."""
        self.gateway.always(SEND, reply(503))
        self.gateway.next(SEND, *(result(201, {"id": name, "status": "succeeded"} | members) for name in "ab"))
        return self.check(code, *words)["operation"], self.texts["operation"]

    def test_a_result_that_would_send_each_sale_to_review(self):
        sale_ids = {"extends": "generic", "request_sale_id_field": "order", "sale_id_field": "order"}
        profile = self.file(json.dumps(sale_ids).encode(), "shop.json")
        body = '{"order":"check-{trial}","amount":1200,"currency":"EUR"}'
        for members, words in (({"amount": 12}, "less than was asked"), ({"amount": 12.5}, "amount_unit"),
                               ({"currency": "USD"}, "another currency"), ({"order": "7"}, "sale_id_field")):
            finding, text = self.check_operation(10, members, "--profile", profile, "--data", body)
            self.assertEqual(finding, "fail")
            self.assertIn("would go to review", text)
            self.assertIn(words, text)

    def test_major_units_pass_once_the_profile_says_so(self):
        sale = {"amount": 12.5, "currency": "EUR"}
        finding, text = self.check_operation(10, sale, "--data", json.dumps(sale))
        self.assertEqual(finding, "fail")
        self.assertRegex(text, "would be refused.*amount_unit")
        major = "--profile", self.file(b'{"extends": "generic", "amount_unit": "major"}', "shop.json")
        self.assertEqual(self.check_operation(11, sale, *major, "--data", json.dumps(sale))[0], "pass")
        self.assertIn("currency", self.check_operation(10, sale, *major, "--data", '{"amount":12.5}')[1])


class Inconclusive(CheckTest):
    def expect_unsure(self, words, *options):
        self.assertEqual(self.check(11, *options), {"operation": "unsure"})
        self.assertIn(words, self.texts["operation"])

    def test_results_that_all_look_alike(self):
        self.gateway.always(SEND, result(201, {"status": "succeeded"}))
        self.expect_unsure("id_field")

    def test_a_wrong_token(self):
        self.use_gateway(token="another")
        self.expect_unsure("TILLONCE_TOKEN")

    def test_no_server(self):
        self.use_gateway(online=False)
        self.expect_unsure("no answer")

    def test_a_body_that_cannot_take_the_key(self):
        self.expect_unsure("body", "--profile", "square", "--data", "[]")
        self.assertEqual(self.gateway.requests, [])
