"""Children, reversals, and store and forward."""

from gateway import SEND, decline, result, serve
from till import BODY, TOKEN, TillTest

CAPTURE = "--kind", "capture", "--parent", "A104", "--path", "/payments/{parent}/capture"
REVERSE = "A104", "--reverse-path", "/payments/{parent}/void"
voided = result(200, {"id": "void_1", "status": "cancelled"})


class Chains(TillTest):
    def test_child_gets_its_parents_provider_id(self):
        self.gateway.next(SEND, result(201, {"id": "auth_9", "status": "authorized"}))
        parent = self.expect(self.submit(), "succeeded", "authorized")
        child = self.expect(self.submit(*CAPTURE, ref="tip", body='{"of":"{parent}"}'), "succeeded")
        capture = self.gateway.charges[1]
        self.assertEqual((capture.path, capture.body), ("/payments/auth_9/capture", b'{"of":"auth_9"}'))
        self.assertEqual(child["parent_id"], parent["id"])

    def test_child_waits_for_its_parent(self):
        self.use_gateway(online=False)
        self.submit_offline()
        self.expect(self.submit_until("its parent", *CAPTURE, ref="tip"), "queued")
        self.gateway.go_online()
        self.assertEqual(self.tillonce("resume").code, 0)
        paths = [charge.path for charge in self.gateway.charges]
        self.assertEqual(paths, ["/payments", "/payments/pay_1/capture"])

    def test_failed_parent_fails_the_child_unsent(self):
        self.gateway.next(SEND, decline)
        self.submit()
        self.expect(self.submit(*CAPTURE, ref="tip"), "failed", "parent_failed")
        self.assertEqual(len(self.gateway.received(SEND)), 1)

    def test_missing_parent_is_an_error(self):
        self.expect_error(self.submit(*CAPTURE, ref="tip"), 1, "tip", "parent")


class Reversal(TillTest):
    def outcome(self, cancelled):
        return cancelled.code, [(row["kind"], row["state"]) for row in cancelled.rows]

    def test_late_success_is_reversed_once(self):
        self.submit_unknown("--amount", 1250, "--currency", "SAR")
        self.gateway.recover()
        self.gateway.next(SEND, voided)
        for _ in range(2):
            self.assertEqual(self.outcome(self.tillonce("cancel", *REVERSE)),
                             (10, [("payment", "failed"), ("void", "succeeded")]))
        paths = [charge.path for charge in self.gateway.charges]
        self.assertEqual(paths, ["/payments", "/payments/pay_1/void"])
        self.assertIn("Reversed: the customer is no longer charged", self.tillonce("resume", human=True).out)
        self.expect(self.submit(), "failed", "reversed")
        self.assertEqual([row["reversal"] for row in self.tillonce("resume").rows], ["succeeded", ""])
        self.assertEqual(self.tillonce("totals").rows[0]["net"], 0)
        self.assertEqual(self.tillonce("resume", "--ack").code, 10)
        self.assertEqual(self.listed(), {})

    def test_reversal_of_an_acknowledged_payment_never_exits_0(self):
        self.submit("--ack")
        self.gateway.next(SEND, voided)
        self.assertEqual(self.tillonce("cancel", *REVERSE, "--wait", 0).code, 11)
        self.assertEqual(self.tillonce("resume", "--ack").code, 10)
        self.assertEqual(self.listed(), {})

    def test_short_reversal_is_not_called_whole_when_the_sale_stands(self):
        self.submit()
        self.gateway.next(SEND, result(200, {"status": "cancelled", "amount": 100}))
        self.assertEqual(self.tillonce("cancel", *REVERSE).code, 12)
        self.tillonce("resolve", "A104", "--as", "succeeded", "--note", "the customer came back")
        resumed = self.tillonce("resume", human=True)
        self.assertEqual(resumed.code, 0)
        self.assertIn("not wholly reversed: the customer is charged", resumed.out)

    def test_second_tap_waits_for_the_reversal_but_not_for_a_credential(self):
        self.use_gateway(token=TOKEN).next(SEND, serve, voided)
        self.submit()
        self.tillonce("cancel", *REVERSE, "--wait", 0)
        self.expect(self.submit("--wait", 600, token="stale"), "pending", "reversing")

    def test_cancel_in_time_sends_no_reversal(self):
        self.submit_unknown(charged=False)
        self.gateway.recover()
        self.assertEqual(self.outcome(self.tillonce("cancel", *REVERSE)),
                         (10, [("payment", "failed"), ("void", "failed")]))
        self.assertEqual(self.tillonce("cancel", *REVERSE).code, 10)
        self.expect_charges()

    def test_outlives_the_command_that_asked_for_it(self):
        self.submit_unknown()
        refund = "--reverse-kind", "refund", "--reverse-data", '{"of":"{parent}"}'
        self.assertEqual(self.tillonce("cancel", *REVERSE, *refund, "--wait", 0).code, 11)
        self.gateway.recover()
        self.tillonce("resume")
        self.expect_charges(BODY, '{"of":"pay_1"}')

    def test_waits_in_the_store_for_a_payment_in_review(self):
        self.gateway.next(SEND, result(200, {"id": "odd_1", "status": "maybe"}))
        self.submit()
        self.assertEqual(self.outcome(self.tillonce("cancel", *REVERSE, "--wait", 600)),
                         (12, [("payment", "review"), ("void", "queued")]))
        self.tillonce("resolve", "A104", "--as", "succeeded", "--note", "per the bank")
        self.expect_error(self.tillonce("ack", "A104"), 1, "not settled")
        self.tillonce("compact")
        self.gateway.next(SEND, voided)
        self.assertEqual(self.outcome(self.tillonce("resume")), (10, [("payment", "failed"), ("void", "succeeded")]))
        paths = [charge.path for charge in self.gateway.charges]
        self.assertEqual(paths, ["/payments", "/payments/odd_1/void"])

    def test_takes_the_providers_method_and_encoding(self):
        self.gateway.next(SEND, result(200, {"id": "pi_1", "status": "requires_capture"}),
                          result(200, {"object": "payment_intent", "status": "canceled"}))
        self.submit("--profile", "stripe", body="amount=1250")
        words = "--profile", "stripe", "--reverse-method", "DELETE"
        self.assertEqual(self.tillonce("cancel", *REVERSE, *words).code, 10)
        sent = self.gateway.received(SEND)[1]
        self.assertEqual((sent.method, sent.path, sent.body), ("DELETE", "/payments/pi_1/void", b""))

    def test_refused_reversal_never_looks_like_no_charge(self):
        self.submit()
        self.gateway.next(SEND, decline)
        refused = self.tillonce("cancel", *REVERSE, human=True)
        self.assertEqual(refused.code, 12)
        self.assertIn("money back", refused.out)
        self.assertNotIn("another payment", refused.out)
        self.expect_charges(BODY)
        self.assertEqual(self.outcome(self.tillonce("resume", "--ack")),
                         (12, [("payment", "review"), ("void", "review")]))
        self.tillonce("resolve", "A104", "--as", "succeeded", "--note", "the customer came back")
        self.assertEqual(self.outcome(self.tillonce("resume", "--ack")),
                         (0, [("payment", "succeeded"), ("void", "failed")]))
        self.assertEqual(self.listed(), {})
        self.assertEqual(self.tillonce("totals").rows[0]["net"], 1250)


class StoreAndForward(TillTest):
    def limits(self, amount, currency="SAR"):
        return ("--amount", amount, "--currency", currency, "--forward-count", 3,
                "--forward-amount", 1000, "--forward-total", 1500, "--forward-age", 3600)

    def test_each_limit_refuses_and_stored_sales_are_not_paid(self):
        self.use_gateway(online=False)
        for ref, amount, currency, refusal in [
            ("1", 1001, "SAR", "amount"), ("2", 1000, "SAR", None), ("3", 501, "SAR", "total"),
            ("4", 500, "SAR", None), ("5", 900, "EUR", None), ("6", 1, "USD", "number"),
        ]:
            words, named = self.limits(amount, currency), {"ref": ref, "body": f"[{ref}]"}
            if refusal:
                self.expect_error(self.submit(*words, **named), 1, refusal)
            else:
                self.assertTrue(self.expect(self.submit(*words, "--wait", 0, **named), "queued")["forwarded"])
        totals = [(row["currency"], row["paid"], row["open"]) for row in self.tillonce("totals").rows]
        self.assertEqual(totals, [("EUR", 0, 900), ("SAR", 0, 1500)])
        self.gateway.go_online()
        self.assertEqual(self.tillonce("resume").code, 0)
        self.expect_charges("[2]", "[4]", "[5]")

    def test_age_ends_a_stored_sale(self):
        self.use_gateway(online=False)
        self.expect(self.submit(*self.limits(5), "--forward-age", 0.5, body="{}"), "failed", "expired")
