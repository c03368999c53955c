"""One effect for each account and reference, and the account that answers state."""
from merchant import STORE_KIND, Client, ServerTest, at_once, eventually, naming, new_key
from services import new_store

SALE = "T1/2027-01-02/104"
DECLINE = {"decline": True}


class Guard(ServerTest):
    def assert_clash(self, answer, key, payment=None):
        expected = {"error": "reference_taken", "earlier_key": key}
        self.assertEqual(
            (answer.status, answer.body), (409, expected | ({"earlier_id": payment} if payment else {}))
        )

    def assert_payments(self, server, *keys):
        self.assertEqual([entry["key"] for entry in server.ledger() if entry["kind"] == "payment"], [*keys])

    def test_a_clash_names_the_earlier_payment_and_is_stored_under_its_own_key(self):
        server, first, second = self.start(), new_key(), new_key()
        payment = server.pay_for(SALE, first).body["id"]
        server.kill()
        server = self.start()
        clash, again = server.pay_for(SALE, second, amount=7), server.pay_for(SALE, second, amount=7)
        self.assert_clash(clash, first, payment)
        self.assertEqual((clash.replayed, again.replayed, again.raw), (False, True, clash.raw))
        for document in server.look_up(second).body, server.cancel(second).body:
            self.assertEqual((document["state"], document["guards_references"]), ("completed", True))
            self.assertEqual(document["response"], {"status": 409, "body": clash.body})
        self.assert_charged(server, first)

    def test_tills_that_race_on_two_servers_make_one_charge(self):
        servers, winners = [self.start(), self.start()], []
        for sale in range(5):
            keys = [new_key() for _ in range(12)]
            answers = at_once(12, lambda i: servers[i % 2].pay_for(f"sale-{sale}", keys[i]))
            [winner] = [key for key, answer in zip(keys, answers) if answer.status == 201]
            self.assertEqual([a.body["earlier_key"] for a in answers if a.status == 409], [winner] * 11)
            winners.append(winner)
        self.assert_charged(servers[0], *winners)

    def test_a_running_operation_holds_it_through_a_takeover(self):
        server, first = self.start("--lease-ms", "300"), new_key()
        body = {"amount": 1250, "simulate": {"work_ms": 60000}}
        self.addCleanup(server.send("POST", "/payments", body, first, naming(SALE)).close)
        eventually(lambda: server.state(first) == "processing")
        server.kill()
        server = self.start()
        self.addCleanup(server.kill)
        for replaces in None, first:
            self.assert_clash(server.pay_for(SALE, new_key(), replaces), first)

    def test_a_pending_operation_holds_it_until_it_is_declined(self):
        server, pending = self.start(), new_key()
        payment = server.pay_for(SALE, pending, simulate={"pending_ms": 3600000}).body["id"]
        self.assert_clash(server.pay_for(SALE, new_key(), pending), pending, payment)
        server.pay_for("other", declined := new_key(), simulate=DECLINE | {"pending_ms": 50})
        self.assertEqual(server.settled(declined)["status"], 402)
        server.pay_for("other", paid := new_key(), simulate={"pending_ms": 50})
        payment = server.settled(paid)["body"]["id"]
        self.assert_clash(server.pay_for("other", new_key()), paid, payment)
        self.assert_charged(server, paid)

    def test_a_result_without_effect_frees_it(self):
        server, closed, paid = self.start(), new_key(), new_key()
        server.cancel(closed)
        statuses = [
            server.pay_for(SALE, new_key(), simulate=DECLINE).status,
            server.pay_for(SALE, new_key(), amount=0).status,
            server.pay_for(SALE, closed).status,
            server.call("POST", "/refunds", {"payment": "none"}, new_key(), naming(SALE)).status,
            server.call("POST", "/reservations", {"sku": "tea", "quantity": 1}, new_key(), naming(SALE)).status,
            server.pay_for(SALE, paid).status,
        ]
        self.assertEqual(statuses, [402, 400, 410, 402, 200, 201])
        self.assert_charged(server, paid)

    def test_only_an_effect_that_is_wholly_undone_and_named_is_replaced(self):
        server, paid = self.start(), []
        for fields, undo in ({}, "refund"), ({}, "void"), ({"capture": False}, "void"):
            sale, first, second = new_key(), new_key(), new_key()
            payment = server.pay_for(sale, first, **fields).body["id"]
            for amount in 1249, 1:
                self.assert_clash(server.pay_for(sale, new_key(), first), first, payment)
                server.follow(undo, payment, amount=amount)
            for replaces in None, new_key():
                self.assert_clash(server.pay_for(sale, new_key(), replaces), first, payment)
            payment = server.pay_for(sale, second, first).body["id"]
            self.assert_clash(server.pay_for(sale, new_key(), first), second, payment)
            paid += first, second
        self.assert_payments(server, *paid)

    def test_a_declined_replacement_may_be_replaced_in_turn_by_one_of_many(self):
        server, first, declined = self.start(), new_key(), new_key()
        payment = server.pay_for(SALE, first).body["id"]
        server.follow("void", payment)
        self.assertEqual(server.pay_for(SALE, declined, first, simulate=DECLINE).status, 402)
        self.assert_clash(server.pay_for(SALE, new_key()), first, payment)
        keys = [new_key() for _ in range(8)]
        answers = at_once(8, lambda i: server.pay_for(SALE, keys[i], declined))
        [winner] = [key for key, answer in zip(keys, answers) if answer.status == 201]
        self.assert_payments(server, first, winner)

    def test_a_refund_is_guarded_and_nothing_replaces_it(self):
        server, paid, refunded = self.start(), new_key(), new_key()
        body = {"payment": server.pay(paid).body["id"], "amount": 100}
        refund = server.call("POST", "/refunds", body, refunded, naming("return")).body["id"]
        again = server.call("POST", "/refunds", body, new_key(), naming("return", refunded))
        self.assert_clash(again, refunded, refund)
        self.assert_charged(server, paid, refunded)

    def test_the_reference_and_its_result_outlast_the_retention(self):
        server, undone, paid, plain = self.start("--retention", "1"), new_key(), new_key(), new_key()
        results = {undone: server.pay_for(SALE, undone)}
        server.follow("void", results[undone].body["id"])
        results[paid] = server.pay_for(SALE, paid, undone)
        server.pay(plain)
        eventually(lambda: server.state(plain) == "absent")
        for key, result in results.items():
            self.assertEqual(server.cancel(key).body["response"]["body"], result.body)
            self.assertEqual(server.pay_for(SALE, key).raw, result.raw)
        self.assert_clash(server.pay_for(SALE, new_key()), paid, results[paid].body["id"])
        self.assert_payments(server, undone, paid, plain)

    def test_references_are_compared_as_bytes_within_one_account(self):
        server = self.start("--token", "demo=one", "--token", "other=two")
        spellings = {"A/%D8%A7": 201, "%41%2f%d8%a7": 409, "a/%D8%A7": 201, "%20" * 64: 201}
        self.assertEqual({text: server.pay_for(text, new_key()).status for text in spellings}, spellings)
        self.assertEqual(Client(server.url, "other").pay_for("A/%D8%A7", new_key()).status, 201)

    def test_a_bad_header_is_named_and_uses_up_nothing(self):
        server, key = self.start("--allow-keyless"), new_key()
        bad = [(naming(text), "Reference") for text in ("", "a b", "%", "%4", "%zz", "x" * 65, "é")]
        bad += [(naming(SALE, text), "Replaces") for text in ('"quoted"', key, "k" * 129)]
        for headers, named in *bad, ({"Idempotency-Replaces": new_key()}, "Replaces"):
            answer = server.call("POST", "/payments", {"amount": 1250}, key, headers)
            self.assertEqual(answer.error, (400, "invalid_request"), headers)
            self.assertIn(f"Idempotency-{named}", answer.body["error"]["message"])
        twice = {"Idempotency-Reference": "one", "idempotency-reference": "two"}
        self.assertEqual(server.call("POST", "/payments", {"amount": 1250}, key, twice).status, 400)
        self.assertEqual(server.pay_for(SALE, None).error, (400, "key_missing"))
        self.assertEqual(server.pay_for(SALE, key).status, 201)
        self.assert_charged(server, key)


class StatedAccount(ServerTest):
    TOKENS = "--token", "demo=one", "--token", "renewed=one", "--token", "other=two"

    def test_every_answer_to_a_known_token_names_its_record_of_keys(self):
        server, key = self.start(*self.TOKENS), new_key()
        answers = [server.look_up(key), server.pay(key), server.pay(key), server.pay(key, amount=1),
                   server.cancel(key), server.call("GET", "/nowhere"), server.pay(None),
                   server.call("POST", "/payments", " " * (2**20 + 1), key),
                   Client(server.url, "renewed").look_up(key), self.start(*self.TOKENS).look_up(key)]
        [account] = {answer.account for answer in answers}
        self.assertRegex(account, "^[!-~]{1,64}$")
        self.assertIsNone(Client(server.url, "unknown").look_up(key).account)
        other = Client(server.url, "other").look_up(key).account
        self.store = new_store(STORE_KIND, self.folder)
        self.assertEqual(len({account, other, self.start(*self.TOKENS).look_up(key).account}), 3)
