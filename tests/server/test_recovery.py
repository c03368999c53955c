"""Servers that die, freeze or lose their client in the middle of a charge."""
import http.client
import random
import signal
import sqlite3
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from merchant import PATIENCE, STORE_KIND, Answer, ServerTest, eventually, new_key

SHORT_LEASE = ("--lease-ms", "300")


class Recovery(ServerTest):
    def test_kill_mid_charge_ends_in_one_charge_without_a_resend(self):
        server, key = self.start(*SHORT_LEASE), new_key()
        _, body = self.begin_payment(server, key, work_ms=1500)
        server.kill()
        server = self.start(*SHORT_LEASE)
        self.assertNotEqual(server.cancel(key).body["state"], "cancelled")
        final = server.settled(key)
        replay = server.replay("/payments", body, key)
        self.assertEqual((final["status"], replay.body), (201, final["body"]))
        self.assert_charged(server, key)

    def test_results_fences_and_open_results_survive_a_kill(self):
        server, paid, closed, pending = self.start(), new_key(), new_key(), new_key()
        first = server.pay(paid)
        server.cancel(closed)
        server.pay(pending, simulate={"pending_ms": 500})
        server.kill()
        server = self.start()
        self.assertEqual((server.pay(paid).raw, server.pay(closed).status), (first.raw, 410))
        self.assertEqual(server.settled(pending)["status"], 201)
        self.assert_charged(server, paid, pending)

    def test_a_frozen_server_that_wakes_after_a_takeover_charges_nothing(self):
        frozen, key = self.start("--lease-ms", "2400"), new_key()
        connection, _ = self.begin_payment(frozen, key, work_ms=1000)
        self.freeze(frozen)
        other = self.start()
        final = eventually(lambda: other.look_up(key).body.get("response"))
        frozen.process.send_signal(signal.SIGCONT)
        self.assertEqual(Answer.read(connection).body, final["body"])
        self.assert_charged(other, key)

    def test_work_that_outlasts_the_lease_keeps_its_claim(self):
        server, key = self.start("--lease-ms", "1500"), new_key()
        self.start()
        answer = server.pay(key, simulate={"work_ms": 2500})
        self.assertEqual((answer.status, answer.replayed), (201, False))
        self.assert_charged(server, key)

    def test_a_charge_completes_after_its_client_hangs_up(self):
        server, key = self.start(), new_key()
        self.begin_payment(server, key, work_ms=300)[0].close()
        self.assertEqual(server.settled(key)["status"], 201)
        self.assert_charged(server, key)

    @unittest.skipUnless(STORE_KIND == "sqlite", "the fault is planted in SQLite's dialect")
    def test_a_charge_is_rolled_back_when_its_result_cannot_be_stored(self):
        server, key = self.start(*SHORT_LEASE), new_key()
        with closing(sqlite3.connect(self.store, timeout=PATIENCE)) as database:
            database.execute("CREATE TRIGGER fault BEFORE UPDATE OF response ON intents"
                             " BEGIN SELECT RAISE(ABORT, 'disk full'); END")
            self.assertEqual(server.pay(key).error, (503, "store_unavailable"))
            self.assert_charged(server)
            database.execute("DROP TRIGGER fault")
        self.assertEqual(server.settled(key)["status"], 201)
        self.assert_charged(server, key)

    def test_kills_at_random_instants_under_load(self):
        server, told, keys, chance = self.start(*SHORT_LEASE), {}, [], random.Random(1)

        def pay_until_cut_off(target):
            try:
                while True:
                    keys.append(key := new_key())
                    if (answer := target.pay(key)).status == 201:
                        told[key] = answer.body["id"]
            except (OSError, http.client.HTTPException):
                return

        for _ in range(6):
            with ThreadPoolExecutor(8) as pool:
                before = len(told)
                tills = [pool.submit(pay_until_cut_off, server) for _ in range(8)]
                try:
                    eventually(lambda: len(told) > before)
                    time.sleep(chance.uniform(0, 0.05))
                finally:
                    server.kill()
            for till in tills:
                till.result()
            server = self.start(*SHORT_LEASE)
        for key in keys:
            eventually(lambda: server.pay(key).status == 201)
        self.assert_charged(server, *keys)
        self.assertLessEqual(told.items(), {e["key"]: e["id"] for e in server.ledger()}.items())
