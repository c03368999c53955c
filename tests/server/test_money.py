"""Holds, captures, voids and refunds, judged by the balance that the ledger adds up to."""
import random
from collections import Counter

from merchant import Client, ServerTest, at_once, balance, eventually, new_key

MOST = 10**15


class MoneyTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.server = self.start("--lease-ms", "300")

    def sale(self, **fields):
        return self.server.pay(new_key(), **{"amount": 1000, "currency": "SAR"} | fields).body["id"]

    def hold(self, **fields):
        return self.sale(capture=False, **fields)

    def assert_result(self, answer, http_status, **fields):
        """A field given as None must be absent."""
        self.assertEqual((answer.status, {name: answer.body.get(name) for name in fields}),
                         (http_status, fields))

    def assert_refused(self, answer, why):
        self.assert_result(answer, 402, status="failed")
        self.assertIn(why, answer.body["reason"])

    def assert_balance(self, payment, held=0, net=0):
        self.assertEqual(balance(self.server.ledger(), payment), (held, net))


class Captures(MoneyTest):
    def test_a_hold_charges_nothing(self):
        held = self.server.pay(new_key(), currency="SAR", capture=False)
        self.assert_result(held, 201, status="authorized", amount=1250, currency="SAR")
        self.assert_refused(self.server.follow("refund", held.body["id"], amount=1), "never captured")
        self.assert_balance(held.body["id"], held=1250)

    def test_all_of_the_hold_less_or_more(self):
        for asked, amount, tip, released in (
            ({}, 1000, None, None), ({"amount": 1000}, 1000, None, None),
            ({"amount": 999}, 999, None, 1), ({"amount": 1150}, 1150, 150, None),
        ):
            payment = self.hold()
            self.assert_result(self.server.follow("capture", payment, **asked), 201, status="captured",
                               payment=payment, amount=amount, currency="SAR", tip=tip, released=released)
            self.assert_balance(payment, net=amount)
            self.assert_refused(self.server.follow("capture", payment, amount=1), "captured already")
            self.assert_refused(self.server.follow("refund", payment, amount=amount + 1), "less than")
            self.assert_result(self.server.follow("refund", payment), 201, amount=amount)
            self.assert_balance(payment)

    def test_only_a_live_hold_can_be_captured(self):
        sale, released = self.sale(capture=True), self.hold()
        self.server.follow("void", released)
        self.assert_refused(self.server.follow("capture", sale), "captured already")
        self.assert_refused(self.server.follow("capture", released, amount=5), "released")
        self.assertEqual(len(self.server.ledger()), 3)

    def test_a_captures_id_stands_for_its_payment(self):
        payment = self.hold()
        capture = self.server.follow("capture", payment, amount=800).body["id"]
        for kind in "refund", "void":
            self.assert_result(self.server.follow(kind, capture, amount=300), 201, payment=payment)
        self.assert_refused(self.server.follow("refund", payment, amount=201), "less than")
        self.assert_balance(payment, net=200)


class VoidsAndRefunds(MoneyTest):
    def test_a_void_takes_from_the_hold_and_after_a_capture_from_the_charge(self):
        payment = self.hold()
        self.assert_refused(self.server.follow("void", payment, amount=1001), "less than")
        self.assert_result(self.server.follow("void", payment, amount=300), 201,
                           status="voided", amount=300, released=300)
        self.assert_balance(payment, held=700)
        self.assert_result(self.server.follow("capture", payment, amount=750), 201, tip=50)
        self.assert_result(self.server.follow("void", payment), 201, amount=750, released=None)
        self.assert_balance(payment)

    def test_a_hold_that_is_released_already_is_voided_with_no_effect(self):
        payment = self.hold()
        self.assert_result(self.server.follow("void", payment), 201, amount=1000)
        for asked in {}, {"amount": 1000}:
            self.assert_result(self.server.follow("void", payment, **asked), 201,
                               status="voided", amount=0, currency="SAR")
        self.assertEqual([entry["kind"] for entry in self.server.ledger()], ["payment", "void"])

    def test_voids_and_refunds_share_what_is_left_of_a_sale(self):
        payment = self.sale()
        self.assert_result(self.server.follow("refund", payment, amount=317), 201, amount=317)
        self.assert_refused(self.server.follow("void", payment, amount=684), "less than")
        self.assert_balance(payment, net=683)
        self.assert_result(self.server.follow("void", payment), 201, amount=683)
        self.assert_refused(self.server.follow("refund", payment), "nothing is left")
        self.assert_refused(self.server.follow("void", payment, amount=1), "less than")
        self.assert_result(self.server.follow("void", payment), 201, amount=0)
        self.assert_balance(payment)


class EveryFollowUp(MoneyTest):
    def each(self, **fields):
        """Each kind, with a payment that it can follow."""
        return ("capture", self.hold(**fields)), ("void", self.hold(**fields)), ("refund", self.sale(**fields))

    def test_another_currency_is_refused_and_letter_case_is_not_one(self):
        for kind, payment in self.each():
            self.assert_refused(self.server.follow(kind, payment, currency="USD"), "another currency")
            self.assert_result(self.server.follow(kind, payment, currency="sar"), 201, amount=1000)

    def test_a_payment_with_no_currency_contradicts_none(self):
        payment = self.server.pay(new_key()).body["id"]
        self.assert_result(self.server.follow("refund", payment, amount=1), 201, currency=None)
        self.assert_result(self.server.follow("void", payment, currency="SAR"), 201, currency="SAR")

    def test_the_payment_must_be_one_of_this_account(self):
        stranger = Client(self.start("--token", "other=other").url, "other")
        refund = self.server.follow("refund", self.sale()).body["id"]
        for kind, payment in self.each():
            self.assert_refused(stranger.follow(kind, payment), "no such payment")
            for unknown in "pay_unknown", refund:
                self.assert_refused(self.server.follow(kind, unknown), "no such payment")

    def test_a_decline_and_a_pending_result_name_the_money_and_move_none(self):
        for kind, payment in self.each():
            before = self.server.ledger()
            for simulate, status in ({"decline": True}, 402), ({"pending_ms": 3600000}, 202):
                self.assert_result(self.server.follow(kind, payment, amount=7, simulate=simulate),
                                   status, payment=payment, amount=7, currency="SAR")
            self.assertEqual(self.server.ledger(), before)

    def test_a_replay_moves_nothing_more_and_the_key_is_bound_to_its_payment(self):
        for kind, payment in self.each():
            first = self.server.follow(kind, payment, key := new_key(), amount=100)
            again = self.server.follow(kind, payment, key, amount=100)
            self.assertEqual((first.status, again.raw, again.replayed), (201, first.raw, True))
            self.assertEqual(self.server.follow(kind, self.hold(), key, amount=100).status, 422)
            self.assertEqual([entry["key"] for entry in self.server.ledger()].count(key), 1)

    def test_an_amount_is_never_guessed(self):
        key = new_key()
        for kind, payment in self.each():
            for amount in 0, -1, 1.5, 100.0, "100", None, True, [1], MOST + 1, 2**63, 2**64 + 1:
                answer = self.server.follow(kind, payment, key, amount=amount)
                self.assertEqual(answer.error, (400, "invalid_request"), (kind, amount))
            self.assertEqual(self.server.follow(kind, payment, key, currency="SR").status, 400)
        self.assertEqual((self.server.state(key), len(self.server.ledger())), ("absent", 3))

    def test_the_path_names_the_payment_and_needs_no_body(self):
        payment = self.hold()
        other = self.server.call("POST", f"/payments/{payment}/void", {"payment": "pay_2"}, new_key())
        self.assertEqual(other.error, (400, "invalid_request"))
        for path in "/payments//void", f"/payments/{'p' * 65}/void", f"/payments/{payment}/void/":
            self.assertEqual(self.server.call("POST", path, {}, new_key()).error, (404, "unknown_route"))
        for kind in "capture", "void":
            self.assert_result(self.server.call("POST", f"/payments/{payment}/{kind}", None, new_key()),
                               201, amount=1000)

    def test_work_that_a_killed_server_left_is_done_once(self):
        left = {}
        for kind, payment in self.each():
            request = self.server.follow_up(kind, payment, amount=100, simulate={"work_ms": 1500})
            self.addCleanup(self.server.send("POST", *request, key := new_key()).close)
            left[key] = request, payment
        eventually(lambda: all(self.server.state(key) != "absent" for key in left))
        self.server.kill()
        self.server = self.start()
        for (key, (request, payment)), expected in zip(left.items(), [(0, 100), (900, 0), (0, 900)]):
            self.assertEqual(self.server.settled(key)["body"], self.server.replay(*request, key).body)
            self.assert_balance(payment, *expected)


class Simulation(MoneyTest):
    def test_a_partial_approval_charges_or_holds_only_its_part(self):
        for capture, expected in (True, {"net": 500}), (False, {"held": 500}):
            answer = self.server.pay(new_key(), capture=capture, simulate={"approved_amount": 500})
            self.assert_result(answer, 201, status="partially_approved", amount=500, approved_amount=500)
            self.assert_balance(answer.body["id"], **expected)
            self.assert_result(self.server.follow("void", answer.body["id"]), 201, amount=500)

    def test_a_tip_on_the_terminal_is_part_of_the_amount(self):
        answer = self.server.pay(new_key(), simulate={"tip": 200})
        self.assert_result(answer, 201, status="succeeded", amount=1450, tip=200)
        self.assert_result(self.server.follow("refund", answer.body["id"]), 201, amount=1450)

    def test_what_cannot_be_simulated_or_captured_is_400(self):
        wrong = [{"approved_amount": amount} for amount in (0, -1, 1251, 5.0, "5")]
        wrong += [{"tip": tip} for tip in (-1, 0.5, MOST - 1249, 2**63 - 1)]
        wrong += [{"tip": 1, "approved_amount": 1}]
        answers = [self.server.pay(new_key(), simulate=simulate) for simulate in wrong]
        answers += [self.server.pay(new_key(), capture=capture) for capture in ("false", 0, None)]
        answers += [self.server.follow("void", "pay_1", simulate={"tip": 1})]
        self.assertEqual({answer.error for answer in answers}, {(400, "invalid_request")})
        self.assert_result(self.server.pay(new_key(), simulate={"tip": MOST - 1250}), 201, amount=MOST)


class Races(MoneyTest):
    """Two servers share the store, so no lock inside one process can be what keeps order."""

    def setUp(self):
        super().setUp()
        self.servers = self.server, self.start()

    def race(self, payment, moves):
        return at_once(len(moves),
                       lambda i: self.servers[i % 2].follow(moves[i][0], payment, **moves[i][1]))

    def test_one_capture_wins(self):
        for _ in range(5):
            payment = self.hold()
            answers = self.race(payment, [("capture", {"amount": 400})] * 12)
            self.assertEqual(Counter(answer.status for answer in answers), {201: 1, 402: 11})
            self.assert_balance(payment, net=400)

    def test_voids_and_refunds_never_exceed_the_payment(self):
        for _ in range(5):
            payment = self.sale()
            answers = self.race(payment, [(kind, {"amount": 300}) for kind in ("void", "refund") * 6])
            self.assertEqual(Counter(answer.status for answer in answers), {201: 3, 402: 9})
            self.assert_balance(payment, net=100)

    def test_any_mix_leaves_the_balance_that_the_ledger_adds_up_to(self):
        chance = random.Random(1)
        for _ in range(15):
            payment = self.hold()
            moves = [(chance.choice(["capture", "void", "refund"]), {"amount": chance.randint(1, 600)})
                     for _ in range(10)]
            answers = self.race(payment, moves)
            ledger = self.server.ledger()
            self.assertCountEqual(
                [answer.body["id"] for answer in answers if answer.status == 201 and answer.body["amount"]],
                [entry["id"] for entry in ledger if entry.get("payment") == payment])
            self.assert_result(self.server.follow("void", payment), 201, amount=sum(balance(ledger, payment)))
