"""Refunds, reservations and the ledger."""
from merchant import ServerTest, at_once, new_key


def refund(server, key, payment, amount):
    return server.call("POST", "/refunds", {"payment": payment, "amount": amount}, key)


def reserve(server, key, quantity=1):
    return server.call("POST", "/reservations", {"sku": "tea", "quantity": quantity}, key)


class Refunds(ServerTest):
    def test_a_replay_refunds_nothing_more(self):
        server, paid, first, rest = self.start(), new_key(), new_key(), new_key()
        payment = server.pay(paid, amount=100).body["id"]
        answers = [refund(server, first, payment, 60) for _ in range(2)]
        self.assertEqual([(a.status, a.replayed) for a in answers], [(201, False), (201, True)])
        self.assertEqual(refund(server, rest, payment, 40).status, 201)
        self.assert_charged(server, paid, first, rest)

    def test_racing_refunds_never_exceed_the_payment(self):
        server = self.start()
        payment = server.pay(new_key(), amount=100).body["id"]
        answers = at_once(16, lambda _: refund(server, new_key(), payment, 30))
        self.assertCountEqual([answer.status for answer in answers], [201] * 3 + [402] * 13)
        self.assertEqual([entry["kind"] for entry in server.ledger()], ["payment"] + ["refund"] * 3)

    def test_only_a_payment_can_be_refunded(self):
        server = self.start()
        refunded = refund(server, new_key(), server.pay(new_key()).body["id"], 5).body["id"]
        for payment in refunded, "pay_unknown":
            self.assertEqual(refund(server, new_key(), payment, 1).body["status"], "failed")
        self.assertEqual(refund(server, new_key(), None, 1).error, (400, "invalid_request"))
        self.assertEqual(len(server.ledger()), 2)


class Reservations(ServerTest):
    def test_a_replay_holds_no_second_unit(self):
        server, key = self.start(), new_key()
        server.call("PUT", "/stock/tea", {"total": 5})
        self.assertEqual([reserve(server, key).body["status"] for _ in range(3)], ["reserved"] * 3)
        again = server.call("PUT", "/stock/tea", {"total": 5})
        self.assertEqual(again.body, {"sku": "tea", "total": 5, "reserved": 1})
        self.assert_charged(server, key)

    def test_one_buyer_gets_the_last_unit(self):
        server, keys = self.start(), [new_key() for _ in range(24)]
        server.call("PUT", "/stock/tea", {"total": 1})
        statuses = at_once(24, lambda i: reserve(server, keys[i]).body["status"])
        self.assertCountEqual(statuses, ["reserved"] + ["unavailable"] * 23)
        self.assertEqual(server.call("GET", "/stock/tea").body["reserved"], 1)
        self.assert_charged(server, keys[statuses.index("reserved")])

    def test_unavailable_is_stored_and_outlasts_a_delivery(self):
        server, key = self.start(), new_key()
        self.assertEqual(reserve(server, key).body["status"], "unavailable")
        server.call("PUT", "/stock/tea", {"total": 1})
        self.assertEqual(reserve(server, key).body["status"], "unavailable")
        self.assert_charged(server)

    def test_counts_are_checked(self):
        server = self.start()
        for answer in reserve(server, new_key(), -1), server.call("PUT", "/stock/a", {"total": -1}):
            self.assertEqual(answer.error, (400, "invalid_request"))


class Ledger(ServerTest):
    def test_pages(self):
        server = self.start()
        for order in range(3):
            server.pay(new_key(), order=order)
        first = server.call("GET", "/ledger?limit=2").body
        last = server.call("GET", f"/ledger?limit=1&after={first['entries'][-1]['number']}").body
        self.assertEqual((first["more"], last["more"]), (True, False))
        self.assertEqual([e["order"] for e in first["entries"] + last["entries"]], [0, 1, 2])
        self.assertEqual(server.call("GET", "/ledger?limit=0").error, (400, "invalid_request"))
