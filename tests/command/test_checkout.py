"""submit, resume, cancel, ack and resolve, judged by the gateway's charges."""

import os
import threading
import time
import uuid

from gateway import (
    CANCEL, LOOKUP, SEND, answer, arrive_after, cut_answer, decline, lose_answer, lose_request,
    no_route, reply, result, serve, unavailable, withhold_answer,
)
from till import BODY, COMMAND, TOKEN, TillTest, sleep_past


class Submit(TillTest):
    def test_clean_sale_is_one_request(self):
        paid = self.expect(self.submit(), "succeeded", "completed")
        (request,) = self.gateway.requests
        self.assertEqual((request.method, request.path, request.key), ("POST", "/payments", paid["key"]))
        self.assertEqual(request.headers["authorization"], f"Bearer {TOKEN}")
        self.assertEqual(request.headers["content-type"], "application/json")
        self.assertEqual(uuid.UUID(paid["key"]).version, 4)
        self.assertIs(paid["duplicate"], False)
        self.assertEqual((paid["ref"], paid["attempts"], paid["http_status"]), ("A104", 1, 201))
        self.assertEqual(paid["response"], '{"id": "pay_1", "status": "succeeded"}')
        self.expect_charges(BODY)

    def test_method_path_kind_and_headers_reach_the_server(self):
        self.gateway.next(SEND, result(204))
        words = "--method", "delete", "--path", "/holds/7?a=b", "--kind", "Action"
        headers = "--header", "X-Till: 4", "--header", "X-Shop: Riyadh"
        self.expect(self.submit(*words, *headers, body=""), "succeeded")
        (request,) = self.gateway.requests
        self.assertEqual((request.method, request.path, request.body), ("DELETE", "/holds/7?a=b", b""))
        self.assertEqual((request.headers["x-till"], request.headers["x-shop"]), ("4", "Riyadh"))

    def test_each_loss_is_charged_once(self):
        faults = [lose_request, lose_answer, cut_answer, withhold_answer, unavailable]
        for order, fault in enumerate(faults):
            self.gateway.next(SEND, fault)
            self.expect(self.submit(ref=f"L{order}", body=f"[{order}]"), "succeeded")
        self.expect_charges(*(f"[{order}]" for order in range(len(faults))))

    def test_second_tap_joins_the_first(self):
        first = self.expect(self.submit(), "succeeded")
        second = self.expect(self.submit(), "succeeded")
        self.assertEqual((second["key"], second["duplicate"]), (first["key"], True))
        self.assertIn("not a second one", self.submit(human=True).out)
        self.assertEqual(len(self.gateway.requests), 1)

    def test_reused_reference_never_looks_paid(self):
        key = self.expect(self.submit(), "succeeded")["key"]
        self.expect_error(self.submit(body='{"amount":9}'), 1, "A104", key, "not sent")
        self.tillonce("ack", "A104")
        self.expect_error(self.submit(), 1, "A104", "acknowledged")
        self.expect_error(self.submit("--new-attempt"), 1, "A104")
        self.expect_charges(BODY)

    def test_new_attempt_names_the_key_that_it_replaces(self):
        self.expect_error(self.submit("--new-attempt"), 1, "A104")
        self.gateway.next(SEND, decline)
        first = self.expect(self.submit(), "failed", "declined")["key"]
        again = "--new-attempt", "--attempt", first
        second = self.expect(self.submit(*again), "succeeded")["key"]
        self.assertNotEqual(first, second)
        self.assertEqual(self.expect(self.submit(*again), "succeeded")["key"], second)
        self.assertEqual(self.tillonce("ack", "A104", "--attempt", first).code, 0)
        self.assertEqual(self.listed(), {"A104": "succeeded"})
        self.expect_charges(BODY)

    def test_reports_only_its_own_intent(self):
        self.gateway.next(SEND, decline)
        self.submit(ref="earlier")
        self.assertEqual(self.expect(self.submit(), "succeeded")["ref"], "A104")

    def test_wait_that_runs_out_is_not_a_failure(self):
        self.use_gateway(online=False)
        self.expect(self.submit("--wait", "0.3"), "queued")

    def test_wait_of_zero_only_records(self):
        self.expect(self.submit("--wait", 0), "queued")
        self.assertEqual(self.gateway.requests, [])
        self.expect(self.tillonce("resume"), "succeeded")
        self.expect_charges(BODY)

    def test_server_that_does_not_deduplicate_gets_one_send(self):
        self.use_gateway(deduplicate=False)
        self.gateway.next(SEND, lose_answer)
        self.gateway.always(LOOKUP, no_route)
        self.gateway.always(CANCEL, no_route)
        self.expect(self.submit("--key-ttl", 0), "review")
        self.expect_charges(BODY)

    def test_long_retention_and_a_key_in_capitals_are_taken(self):
        self.gateway.next(SEND, lose_request)
        paid = self.submit("--key-ttl", 45 * 86400, "--kind", "notification")
        self.expect(paid, "succeeded")
        self.expect_charges(BODY)
        key = paid.rows[0]["key"].upper()
        self.assertEqual(self.tillonce("ack", "A104", "--attempt", key).code, 0)

    def test_partial_approval_prints_its_amount(self):
        self.gateway.next(SEND, result(201, {"status": "succeeded", "approved_amount": 700}))
        money = "--amount", 1250, "--currency", "sar"
        partial = self.expect(self.submit(*money), "review", "partial_approval")
        self.assertEqual((partial["approved_amount"], partial["currency"]), (700, "SAR"))
        self.assertIn("Approved: 7.00 SAR", self.submit(*money, human=True).out)


class Resume(TillTest):
    def test_offline_sales_go_out_when_the_link_returns(self):
        self.use_gateway(online=False)
        for ref in "AB":
            self.expect(self.submit_offline(ref=ref, body=f'["{ref}"]'), "queued", "offline")
        self.gateway.go_online()
        resumed = self.tillonce("resume", "--ack")
        self.assertEqual((resumed.code, resumed.refs), (0, ["A", "B"]))
        self.expect_charges('["A"]', '["B"]')
        self.assertEqual(self.tillonce("resume", human=True).out, "Nothing to resume.\n")

    def test_exit_code_is_the_highest(self):
        self.gateway.next(SEND, result(200, {"result": "?"}), decline)
        for ref in "ABC":
            self.submit(ref=ref)
        resumed = self.tillonce("resume")
        self.assertEqual([row["state"] for row in resumed.rows], ["review", "failed", "succeeded"])
        self.assertEqual(resumed.code, 12)

    def test_nothing_is_sent_after_the_deadline(self):
        self.use_gateway(online=False)
        self.submit("--send-within", 1, "--wait", 0.5)
        sleep_past(time.monotonic(), 1)
        self.gateway.go_online()
        self.expect(self.tillonce("resume"), "failed", "expired")
        self.assertEqual(self.gateway.received(SEND), [])

    def test_refused_credential_pauses_until_the_next_resume(self):
        self.use_gateway(token="fresh")
        paused = self.submit("--wait", 600)
        self.assertEqual((paused.code, paused.rows[0]["reason"]), (11, "credentials"))
        self.assertIn("TILLONCE_TOKEN", paused.err)
        self.expect(self.tillonce("resume", token="fresh"), "succeeded")
        self.expect_charges(BODY)

    def test_refusal_in_an_earlier_run_does_not_end_the_wait(self):
        def slow(call):
            time.sleep(0.3)
            serve(call)

        self.gateway.next(SEND, result(200, {"id": "pay_1", "status": "pending"}, charge=False))
        self.gateway.always(LOOKUP, reply(401, {}))
        key = self.expect(self.submit(), "pending", "credentials")["key"]
        self.gateway.settle(key, answer(200, {"id": "pay_1", "status": "succeeded"}))
        self.gateway.always(LOOKUP, slow)
        self.expect(self.tillonce("resume"), "succeeded")

    def test_intents_of_another_endpoint_are_named_and_left_alone(self):
        self.use_gateway(online=False)
        self.submit_offline("--account", "shop-1")
        self.gateway.go_online()
        for other in (["--account", "shop-2"], ["--account", "shop-1", "--url", self.gateway.url + "/v2"]):
            self.expect_error(self.tillonce("resume", *other), 1, "A104", self.gateway.url, "shop-1")
            self.expect_error(self.tillonce("cancel", "A104", *other), 1, "A104")
            self.expect_error(self.submit(*other), 1, "A104")
        self.assertEqual(self.gateway.requests, [])
        self.expect(self.tillonce("resume", "--account", "shop-1"), "succeeded")

    def test_old_success_does_not_hide_an_open_intent_elsewhere(self):
        self.submit(ref="old")
        self.submit("--account", "other", "--wait", 0)
        resumed = self.tillonce("resume")
        self.assertEqual((resumed.code, resumed.refs), (1, ["old"]))
        self.assertIn("A104", resumed.err)

    def test_action_required_hands_over_its_payload_and_settles_later(self):
        action = {"id": "pay_1", "status": "requires_action", "url": "https://bank.example/3ds"}
        self.gateway.next(SEND, result(200, action, charge=False))
        waiting = self.submit_until("bank.example/3ds", human=True)
        self.assertEqual(waiting.code, 11)
        self.assertRegex(waiting.out, r"action +\{.*https://bank.example/3ds")
        (row,) = self.tillonce("list").rows
        self.assertEqual((row["state"], row["reason"]), ("pending", "action_required"))
        self.assertIn("3ds", row["response"])
        self.gateway.settle(row["key"], answer(200, {"id": "pay_1", "status": "succeeded"}))
        self.expect(self.tillonce("resume"), "succeeded")
        self.expect_charges(BODY)


class Cancel(TillTest):
    def test_nothing_is_sent_before_the_cancel(self):
        self.use_gateway(online=False)
        self.submit_offline()
        self.gateway.go_online()
        self.expect(self.tillonce("cancel", "--ref", "A104"), "failed", "cancelled")
        self.assertEqual(self.gateway.received(SEND), [])

    def test_works_offline(self):
        self.use_gateway(online=False)
        self.submit_offline()
        self.expect(self.tillonce("cancel", "A104", "--ack"), "failed", "cancelled")
        self.assertEqual(self.listed(), {})

    def test_closes_the_key_against_a_request_on_its_way(self):
        gate, arrived = threading.Event(), threading.Event()

        def late(call):
            try:
                arrive_after(gate)(call)
            finally:
                arrived.set()

        self.gateway.next(SEND, late)
        self.gateway.always(LOOKUP, unavailable)
        running = self.start_submit()
        self.gateway.wait_until(lambda: self.gateway.requests)
        running.interrupt()
        self.gateway.recover()
        self.expect(self.tillonce("cancel", "A104"), "failed", "cancelled")
        gate.set()
        self.assertTrue(arrived.wait(60))
        self.expect_charges()

    def test_too_late_says_paid(self):
        self.submit_unknown()
        self.gateway.recover()
        self.expect(self.tillonce("cancel", "A104"), "succeeded")
        self.expect_charges(BODY)


class Acknowledge(TillTest):
    def test_flag_takes_only_succeeded_and_failed(self):
        self.gateway.next(SEND, decline, result(200, {"result": "?"}))
        for ref, state in ("no", "failed"), ("odd", "review"), ("yes", "succeeded"):
            self.expect(self.submit("--ack", ref=ref), state)
        self.expect(self.submit_unknown("--ack"), "unknown")
        self.assertEqual(self.listed(), {"odd": "review", "A104": "unknown"})

    def test_outcome_that_could_not_be_written_is_delivered_again(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open("/dev/full", "wb") as full, open(writer, "wb") as broken:
            for ref, out in ("full", full), ("pipe", broken):
                self.expect_error(self.submit("--ack", ref=ref, stdout=out), 1, "standard output")
        closed = self.submit("--ack", ref="closed", command=("sh", "-c", 'exec "$0" "$@" >&-', COMMAND))
        self.expect_error(closed, 1, "standard output")
        self.assertEqual(self.listed(), dict.fromkeys(["full", "pipe", "closed"], "succeeded"))

    def test_flag_works_with_output_to_a_file(self):
        with open(self.folder / "receipt", "wb") as receipt:
            self.assertEqual(self.submit("--ack", stdout=receipt).code, 0)
        self.assertIn("succeeded", (self.folder / "receipt").read_text())
        self.assertEqual(self.listed(), {})

    def test_verb_refuses_what_is_not_settled_and_may_be_repeated(self):
        self.submit_unknown()
        self.expect_error(self.tillonce("ack", "--ref", "A104"), 1, "A104")
        self.expect_error(self.tillonce("ack", "--ref", "never"), 1, "never")
        self.gateway.recover()
        self.tillonce("resume")
        for _ in range(2):
            self.assertEqual(self.tillonce("ack", "--ref", "A104").code, 0)
        self.assertEqual(self.listed(), {})


class Resolve(TillTest):
    def test_settles_only_an_intent_in_review(self):
        self.gateway.next(SEND, result(200, {"status": "success"}))
        odd = self.submit()
        self.expect(odd, "review", "unrecognised")
        self.assertIn("teach the profile", odd.err)
        verdict = "--ref", "A104", "--note", "per the bank", "--as"
        resolved = self.tillonce("resolve", *verdict, "failed")
        self.assertEqual((resolved.code, resolved.rows[0]["reason"]), (0, "resolved"))
        self.expect_error(self.tillonce("resolve", *verdict, "succeeded"), 1, "A104", "review")
        self.assertEqual(self.listed(), {"A104": "failed"})
