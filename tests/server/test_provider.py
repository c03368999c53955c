"""Payments forwarded to an outside provider: a second server, whose ledger counts the charges."""
import re
import signal
import sqlite3
import sys
import threading
import unittest
from contextlib import closing
from pathlib import Path

from merchant import PATIENCE, STORE_KIND, Client, Server, ServerTest, at_once, eventually, new_key

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from fault_proxy import Fault, FaultProxy, scripted
from gateway import LOOKUP, SEND, Gateway, serve, unavailable, withhold_answer

NAMED = "--provider-account", "shop"


class Forwarding(ServerTest):
    def setUp(self):
        super().setUp()
        self.provider = Server(self.folder / "provider.db", "--token", "sk_test=shop",
                               "--token", "sk_renewed=shop", "--token", "sk_other=other")
        self.addCleanup(self.provider.stop)
        self.provider.token = "sk_test"
        self.sends = []
        self.link = self.enterContext(FaultProxy(self.provider.url, self.count_send))

    def count_send(self, request, fault=Fault.NONE):
        if request.path == "/payments":
            self.sends.append(request.headers["Idempotency-Key"])
        return fault

    def start(self, *options, link=None, token="sk_test"):
        return super().start("--provider", (link or self.link).url, "--lease-ms", "300", *options,
                             env={"TILLONCE_SERVER_PROVIDER_TOKEN": token})

    def kill_mid_forward(self, key, fault, *options):
        """Kills a server once its charge has met the fault. It learns nothing after sending."""
        def plan(request):
            if request.path == "/payments" and not self.sends:
                return self.count_send(request, fault)
            return Fault.SWALLOW_REQUEST if self.sends else Fault.NONE

        self.link.plan = plan
        server = self.start(*options)
        self.addCleanup(server.send("POST", "/payments", {"amount": 1250}, key).close)
        eventually(lambda: self.provider.ledger() if fault.reaches_server else self.sends)
        server.kill()
        self.link.plan = self.count_send

    def assert_both_charged(self, server, *keys):
        self.assert_charged(self.provider, *keys)
        self.assert_charged(server, *keys)

    def test_a_payment_is_charged_once_under_the_tills_key(self):
        servers, key = [self.start(), self.start()], new_key()
        at_once(8, lambda i: servers[i % 2].pay(key))
        self.assertEqual(servers[0].settled(key)["status"], 201)
        self.assert_both_charged(servers[1], key)

    def test_a_reference_is_charged_once_and_a_decline_frees_it(self):
        servers, keys = [self.start(), self.start()], [new_key() for _ in range(8)]
        servers[0].pay_for("sale", declined := new_key(), simulate={"decline": True})
        self.assertEqual(servers[0].settled(declined)["status"], 402)
        answers = at_once(8, lambda i: servers[i % 2].pay_for("sale", keys[i]))
        [paid] = [key for key, answer in zip(keys, answers) if answer.status != 409]
        self.assertEqual(servers[0].settled(paid)["status"], 201)
        self.assert_both_charged(servers[1], paid)

    def test_a_decline_and_a_pending_result_are_passed_back(self):
        server, declined, slow = self.start(), new_key(), new_key()
        server.pay(declined, simulate={"decline": True})
        self.assertEqual(server.settled(declined)["status"], 402)
        self.assertEqual(server.pay(slow, simulate={"pending_ms": 2500}).status, 202)
        self.assertEqual(server.settled(slow)["status"], 201)
        self.assert_both_charged(server, slow)

    def test_a_tip_and_a_partial_approval_are_passed_back_at_the_providers_amount(self):
        server = self.start()
        for simulate, expected in (
            ({"tip": 200}, {"status": "succeeded", "amount": 1450, "tip": 200}),
            ({"approved_amount": 500}, {"status": "partially_approved", "amount": 500}),
        ):
            # A slow result is learned on a later round, when the library has only its history.
            for pending_ms in 0, 2500:
                server.pay(key := new_key(), currency="SAR", simulate=simulate | {"pending_ms": pending_ms})
                self.assertLessEqual(expected.items(), server.settled(key)["body"].items())
        for ledger in server.ledger(), self.provider.ledger():
            self.assertEqual([entry["amount"] for entry in ledger], [1450, 1450, 500, 500])

    def test_kill_after_the_charge_is_reconciled_and_not_sent_again(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_ANSWER)
        servers = self.start(), self.start()
        self.assertEqual(servers[0].settled(key)["status"], 201)
        self.assertEqual(self.sends, [key])
        self.assert_both_charged(servers[1], key)

    def test_kill_before_the_charge_is_sent_again_under_the_same_key(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_REQUEST)
        servers = self.start(), self.start()
        self.assertEqual(servers[0].settled(key)["status"], 201)
        self.assertEqual(set(self.sends), {key})
        self.assert_both_charged(servers[1], key)

    def test_a_frozen_instance_whose_request_arrives_after_its_successors(self):
        key, release, delivered = new_key(), threading.Event(), []
        provider = self.enterContext(Gateway())
        provider.next(SEND, lambda call: (release.wait(PATIENCE), delivered.append(call.run())))
        self.addCleanup(release.set)
        frozen = self.start("--lease-ms", "3000", link=provider)
        self.addCleanup(frozen.send("POST", "/payments", {"amount": 1250}, key).close)
        provider.wait_until(lambda: provider.received(SEND))
        self.freeze(frozen)
        successor = self.start(link=provider)
        self.assertEqual(successor.settled(key)["status"], 201)
        release.set()
        frozen.process.send_signal(signal.SIGCONT)
        eventually(lambda: delivered)
        self.assertGreaterEqual(len(provider.received(SEND)), 2)
        self.assertEqual([charge.key for charge in provider.charges], [key])
        self.assert_charged(frozen, key)

    def test_a_successor_that_cannot_reach_the_provider_does_not_decline(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_ANSWER)
        self.link.go_offline()
        server = self.start("--provider-send", "1")
        first = eventually(lambda: server.look_up(key, wait=5).body.get("response"))
        self.assertEqual(first["status"], 202)
        self.link.go_online()
        self.assertEqual(server.settled(key)["status"], 201)
        self.assert_both_charged(server, key)

    def age_claims(self, seconds):
        with closing(sqlite3.connect(self.store, timeout=PATIENCE)) as database, database:
            database.execute("UPDATE intents SET claimed_at = claimed_at - ?", [seconds * 1000])

    @unittest.skipUnless(STORE_KIND == "sqlite", "it edits the file")
    def test_a_late_successor_closes_the_key_at_the_provider(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_REQUEST)
        self.age_claims(301)
        server = self.start()
        self.assertEqual(server.settled(key)["body"]["reason"], "expired")
        self.assertEqual((self.provider.state(key), self.sends), ("cancelled", [key]))
        self.assert_both_charged(server)

    def assert_left_to_a_person(self, server, key):
        eventually(lambda: f"key {key} stays pending" in server.logged() or server.ledger()
                   or server.look_up(key).body.get("response", {}).get("status") == 402)
        self.assertEqual(server.look_up(key, wait=5).body["response"]["status"], 202)

    @unittest.skipUnless(STORE_KIND == "sqlite", "it edits the file")
    def test_a_key_that_the_provider_may_have_forgotten_is_left_to_a_person(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_REQUEST)
        self.age_claims(1801)
        self.assert_left_to_a_person(self.start(), key)
        self.assertEqual(self.sends, [key])

    def outage_past_the_providers_retention(self, *options):
        """The provider charges, and forgets the key during the 15 minutes that nobody asks."""
        provider = self.enterContext(Gateway(retention=600))
        provider.next(SEND, withhold_answer)
        provider.always(LOOKUP, lambda call: (unavailable if provider.charges else serve)(call))
        server, key = self.start(*options, link=provider), new_key()
        self.addCleanup(server.send("POST", "/payments", {"amount": 1250}, key).close)
        provider.wait_until(lambda: provider.charges)
        server.kill()
        self.age_claims(900)
        provider.recover()
        provider.forget(key)
        server = self.start(*options, link=provider)
        self.assert_left_to_a_person(server, key)
        self.assertEqual(len(provider.charges), 1)

    @unittest.skipUnless(STORE_KIND == "sqlite", "it edits the file")
    def test_kill_and_an_outage_past_the_stated_retention_is_not_called_failed(self):
        self.outage_past_the_providers_retention()

    @unittest.skipUnless(STORE_KIND == "sqlite", "it edits the file")
    def test_kill_and_an_outage_past_the_stated_retention_is_not_sent_again(self):
        self.outage_past_the_providers_retention("--provider-send", "1500")

    @unittest.skipUnless(STORE_KIND == "sqlite", "it edits the file")
    def test_a_result_that_is_found_counts_at_any_age(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_ANSWER)
        self.age_claims(90 * 86400)
        server = self.start()
        self.assertEqual(server.settled(key)["status"], 201)
        self.assert_both_charged(server, key)

    @unittest.skipUnless(STORE_KIND == "sqlite", "it edits the file")
    def test_a_request_that_only_an_earlier_version_could_send_is_not_declined(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_ANSWER)
        with closing(sqlite3.connect(self.store, timeout=PATIENCE)) as database, database:
            database.execute("UPDATE intents SET request = json_set(request, '$.currency', '682')")
        self.assert_left_to_a_person(self.start(), key)

    def assert_waits_for_its_provider(self, server, key):
        """Kills the server, and returns the option that its log offers."""
        self.assert_left_to_a_person(server, key)
        server.kill()
        self.assertNotIn("sk_", server.logged())
        return re.search(r"(--provider-was) (\w+)", server.logged()).groups()

    def test_kill_and_another_provider_neither_charges_again_nor_declines(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_ANSWER, *NAMED)
        other = self.enterContext(Gateway())
        for deadline in "300", "1":
            self.assert_waits_for_its_provider(self.start(*NAMED, "--provider-send", deadline, link=other), key)
        self.assertEqual({request.route for request in other.requests}, {LOOKUP})
        server = self.start(*NAMED)
        self.assertEqual(server.settled(key)["status"], 201)
        self.assert_both_charged(server, key)

    def test_another_account_is_not_charged_again(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_ANSWER)
        for options in (), ("--provider-account", "other"), ("--provider-was", "unrecorded"):
            self.assert_waits_for_its_provider(self.start(*options, token="sk_other"), key)
        self.assertEqual((Client(self.provider.url, "sk_other").state(key), self.sends), ("absent", [key]))

    def test_a_key_that_another_account_has_closed_is_not_declined(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_ANSWER)
        Client(self.provider.url, "sk_other").cancel(key)
        self.assert_waits_for_its_provider(self.start(token="sk_other"), key)

    def test_a_server_with_no_provider_does_not_approve_what_was_forwarded(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_REQUEST)
        self.assert_left_to_a_person(ServerTest.start(self), key)

    def test_a_renewed_credential_finds_a_result_even_after_an_outage(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_ANSWER)
        self.link.plan = scripted([Fault.UNAVAILABLE] * 2)
        server = self.start(token="sk_renewed")
        self.assertEqual(server.settled(key)["status"], 201)
        self.assert_both_charged(server, key)

    def test_a_renewed_credential_of_a_named_account_carries_on(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_REQUEST, *NAMED)
        server = self.start(*NAMED, token="sk_renewed")
        self.assertEqual(server.settled(key)["status"], 201)
        self.assert_both_charged(server, key)

    def test_kill_and_a_renewed_credential_sends_on_the_operators_word(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_REQUEST)
        server = self.start(token="sk_renewed")
        self.assertEqual(server.pay(fresh := new_key()).body["amount"], 1250)
        self.assertEqual(server.settled(fresh)["status"], 201)
        offered = self.assert_waits_for_its_provider(server, key)
        self.assertEqual(self.provider.state(key), "absent")
        server = self.start(*offered, token="sk_renewed")
        self.assertEqual(server.settled(key)["status"], 201)
        self.assert_both_charged(server, fresh, key)

    @unittest.skipUnless(STORE_KIND == "sqlite", "it edits the file")
    def test_a_claim_of_an_earlier_version_is_sent_on_the_operators_word(self):
        self.kill_mid_forward(key := new_key(), Fault.SWALLOW_REQUEST)
        with closing(sqlite3.connect(self.store, timeout=PATIENCE)) as database, database:
            database.execute("DROP TABLE forwards")
        server = self.start(*self.assert_waits_for_its_provider(self.start(), key))
        self.assertEqual(server.settled(key)["status"], 201)
        self.assert_both_charged(server, key)

    def test_what_cannot_be_forwarded_is_refused_with_its_reason(self):
        server = self.start()
        self.assertIn("UUID", server.pay("order-17").body["reason"])
        self.assertIn("currency", server.pay(new_key(), currency="682").body["reason"])
        answers = [server.follow(kind, "pay_1", amount=1) for kind in ("capture", "void", "refund")]
        for answer in *answers, server.pay(new_key(), capture=False):
            self.assertEqual(answer.error, (400, "invalid_request"))
            self.assertIn("forward", answer.body["error"]["message"])
        server.call("PUT", "/stock/tea", {"total": 1})
        held = server.call("POST", "/reservations", {"sku": "tea", "quantity": 1}, new_key())
        self.assertEqual((held.status, self.sends), (201, []))

    def test_a_refused_credential_is_logged_and_declines_nothing(self):
        server = self.start(*NAMED, token="sk_wrong")
        self.assertEqual(server.pay(key := new_key()).status, 202)
        eventually(lambda: "TILLONCE_SERVER_PROVIDER_TOKEN" in server.logged())
        self.assertNotIn("sk_wrong", server.logged())
        server.kill()
        self.assertEqual(self.start(*NAMED).settled(key)["status"], 201)
        self.assert_charged(self.provider, key)

    def test_unsafe_settings_are_refused(self):
        provider = "--provider", self.link.url
        self.assertIn("same account", self.refusal(*provider, "--token", "a=one", "--token", "b=two"))
        self.assertIn("--provider-ttl", self.refusal(*provider, "--provider-send", "1800"))
        self.assertIn("is empty", self.refusal(*provider, "--provider-account", ""))
        self.assertIn("--provider", self.refusal("--provider", "nowhere", status=1))
