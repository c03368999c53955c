"""Verified amounts, balances, and failures that are money lost or owed."""

import time

from gateway import SEND, decline, result, serve
from till import TillTest, sleep_past

authorized = result(201, {"id": "auth_1", "status": "authorized"})
STORED = "--forward-count", 3, "--forward-amount", 5000, "--forward-total", 9000, "--forward-age", 3600


def paid(**fields):
    return result(201, {"id": "pay_1", "status": "succeeded", **fields})


class MoneyTest(TillTest):
    def follow(self, kind, ref, body="{}", *words, **named):
        return self.submit("--kind", kind, "--parent", "A104", "--path", f"/{kind}s", *words,
                           ref=ref, body=body, **named)

    def balance(self):
        (record,) = self.tillonce("show", "A104").rows
        return {name: amount for name, amount in record["balance"].items() if amount}


class Amounts(MoneyTest):
    def test_answer_is_compared_with_the_body(self):
        for number, (fields, state, reason) in enumerate([
            ({"amount": 1250, "currency": "sar"}, "succeeded", "completed"),
            ({"amount": 125}, "review", "partial_approval"),
            ({"amount": 1250, "approved_amount": 500.0}, "review", "partial_approval"),
            ({"amount": 1250, "currency": "JPY"}, "review", "amount_mismatch"),
            ({"amount": "a lot"}, "review", "amount_mismatch"),
        ]):
            self.gateway.next(SEND, paid(**fields))
            row = self.expect(self.submit(ref=f"S{number}"), state, reason)
            self.assertEqual(row["needs_attention"], state == "review")
        self.assertIn("Approved: 5.00 SAR only", self.tillonce("review", human=True).out)

    def test_refusal_names_the_option_and_the_profiles_member(self):
        for words, body, named in [
            ([], '{"amount":12.5}', ["--data", 'amount_unit "minor"']),
            ([], '{"amount":-1}', ["--data", 'request_amount_field "amount"']),
            ([], '{"amount":1,"currency":"riyal"}', ["--data", 'request_currency_field "currency"']),
            (["--amount", 125, "--currency", "SAR"], '{"amount":1250}', ["--amount", "amount_unit"]),
            (["--currency", "EUR"], '{"amount":1,"currency":"SAR"}', ["--currency", "not the body's"]),
        ]:
            self.expect_error(self.submit(*words, body=body), 2, *named)
        self.assertEqual(self.gateway.requests, [])

    def test_people_get_each_currencys_decimals(self):
        for currency, shown in ("JPY", "1205 JPY"), ("SAR", "12.05 SAR"), ("KWD", "1.205 KWD"):
            said = self.submit("--currency", currency, ref=currency, body='{"amount":1205}', human=True)
            self.assertIn(f"(completed), {shown}\n", said.out)
        self.assertIn(", 1205 minor units\n", self.submit(body='{"amount":1205}', human=True).out)
        self.submit("--kind", "refund", ref="R", body='{"amount":5,"currency":"USD"}')
        table = [line.split() for line in self.tillonce("totals", human=True).out.splitlines()[1:]]
        self.assertEqual([(row[0], row[-4]) for row in table],
                         [("minor", "1205"), ("JPY", "1205"), ("KWD", "1.205"), ("SAR", "12.05"), ("USD", "-0.05")])


class Balance(MoneyTest):
    def test_every_view_has_it(self):
        self.gateway.next(SEND, authorized)
        self.submit()
        self.follow("capture", "tip", '{"amount":1400}', "--ack")
        self.follow("refund", "back", '{"amount":317}', "--ack")
        self.follow("refund", "later", '{"amount":83}', "--wait", 0)
        self.assertEqual(self.balance(), {"authorized": 1250, "captured": 1400, "tip": 150, "refunded": 317,
                                          "reversing": 83, "net": 1083, "left": 1000})
        (record,) = self.tillonce("show", "A104").rows
        self.assertEqual([(row["ref"], row["state"], row["amount"]) for row in record["follow_ups"]],
                         [("tip", "succeeded", 1400), ("back", "succeeded", 317), ("later", "queued", 83)])
        for verb in "list", "export":
            self.assertEqual(self.tillonce(verb).rows[0]["balance"], record["balance"])
        page = self.tillonce("show", "A104", human=True).out
        self.assertRegex(page, r"refunded +3\.17 SAR\n")
        self.assertIn("back: refund succeeded (completed), 3.17 SAR", page)
        self.assertNotIn("hand over", page.lower())
        self.assertIn("12.50 SAR, net 10.83 SAR", self.tillonce("list", human=True).out)

    def test_refund_cannot_exceed_what_is_left(self):
        self.submit()
        self.expect(self.follow("refund", "R1", '{"amount":1000}'), "succeeded")
        self.expect_error(self.follow("refund", "R2", '{"amount":251}'), 1, "R2", "2.50 SAR is left")
        self.expect_error(self.follow("refund", "R2", '{"amount":1,"currency":"EUR"}'), 1, "is in SAR")
        self.assertEqual(len(self.gateway.charges), 2)

    def test_second_tap_lets_no_goods_go_for_money_given_back(self):
        for kind, status in ("refund", "succeeded"), ("void", "voided"):
            self.store = self.folder / kind
            self.gateway.next(SEND, serve, result(200, {"status": status}))
            self.submit()
            self.follow(kind, "back", "{}", "--wait", 0)
            for wait, code in (0, 11), (60, 10):
                self.tillonce("resume", "--wait", wait)
                tap = self.submit("--wait", 0, human=True)
                self.assertEqual(tap.code, code, tap)
                self.assertNotIn("hand over", tap.out.lower())

    def test_tap_on_a_finished_sale_says_what_became_of_it(self):
        self.gateway.next(SEND, serve, decline)
        for ref, fate in ("paid", "12.50 SAR was paid"), ("declined", "is not charged"):
            self.submit("--ack", ref=ref)
            tap = self.submit(ref=ref)
            self.expect_error(tap, 1, fate)
            self.assertNotIn("new reference", tap.err)


class Attention(MoneyTest):
    def expect_kept_for_a_person(self, ref, words):
        self.tillonce("resume", "--ack")
        self.assertEqual(self.listed(), {ref: "failed"})
        self.assertIn("needs attention", self.tillonce("list", human=True).out)
        self.assertIn(words, self.tillonce("review", human=True).out)
        self.assertFalse(self.tillonce("ack", ref).rows[0]["needs_attention"])
        self.assertEqual(self.listed(), {})

    def test_failed_follow_up_is_money_lost_or_owed(self):
        for kind, words in ("capture", "is lost"), ("void", "is owed"), ("refund", "is owed"):
            self.store = self.folder / kind
            self.gateway.next(SEND, authorized if kind != "refund" else serve, decline)
            self.submit()
            refused = self.follow(kind, "next", "{}", "--ack")
            self.assertEqual((refused.code, refused.rows[0]["state"]), (10, "failed"))
            self.assertEqual(self.balance()["net"], 1250)
            self.expect_kept_for_a_person("next", words)

    def test_cancelled_follow_up_needs_nobody(self):
        self.submit("--ack")
        self.follow("refund", "next", "{}", "--wait", 0)
        self.expect(self.tillonce("cancel", "next", "--ack"), "failed", "cancelled")
        self.assertEqual(self.listed(), {})

    def test_follow_up_has_a_deadline_of_its_own(self):
        self.submit("--ack")
        self.follow("refund", "next", "{}", "--wait", 0, "--follow-up-within", 0.3)
        self.submit("--wait", 0, "--follow-up-within", 0.3, ref="sale")
        sleep_past(time.monotonic(), 0.3)
        resumed = self.tillonce("resume")
        self.assertEqual((resumed.code, [row["reason"] for row in resumed.rows]), (10, ["expired", "completed"]))

    def test_stored_sale_is_not_told_to_wait_and_its_decline_is_the_shops_loss(self):
        stored = self.submit(*STORED, "--wait", 0, human=True)
        self.assertIn("shop's risk", stored.out)
        self.assertNotRegex(stored.out.lower(), "wait|cancel")
        self.gateway.next(SEND, decline)
        self.expect(self.tillonce("resume"), "failed", "declined")
        self.expect_kept_for_a_person("A104", "shop's loss")
