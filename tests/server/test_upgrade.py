"""A database from before there were holds and guards opens whole, and its payments can be followed up."""
import sqlite3
import unittest
from contextlib import closing
from pathlib import Path

from merchant import STORE_KIND, ServerTest, at_once, balance, new_key
from services import Postgres, shared

# Written by the server itself, which was killed with one payment pending.
DUMP = Path(__file__).with_name("store_without_holds.sql")


class Upgrade(ServerTest):
    def assert_follows_up(self, server, payment):
        """The payment is one of 1250, of which 250 was refunded."""
        self.assertEqual(server.follow("refund", payment, amount=1001).status, 402)
        self.assertEqual(server.follow("capture", payment).status, 402)
        self.assertEqual(server.follow("void", payment, currency="USD").status, 402)
        self.assertEqual(server.follow("void", payment).body["amount"], 1000)
        self.assertEqual(balance(server.ledger(), payment), (0, 0))
        held = server.pay(new_key(), capture=False).body["id"]
        self.assertEqual(server.follow("capture", held).body["amount"], 1250)
        self.assertEqual([server.pay_for("sale", new_key()).status for _ in range(2)], [201, 409])

    @unittest.skipUnless(STORE_KIND == "sqlite", "the dump is SQLite's")
    def test_a_sqlite_file(self):
        with closing(sqlite3.connect(self.store)) as database, database:
            database.executescript(DUMP.read_text())
            # Whatever today's date is, no key has expired and the pending one is due.
            database.execute("UPDATE intents SET expires_at = expires_at * 1000, due_at = due_at * 0")
        server = self.start()
        self.assertEqual(server.settled("pending")["status"], 201)
        ledger = server.ledger()
        self.assertEqual([entry["key"] for entry in ledger], ["paid", "bare", "refunded", "tea", "pending"])
        replay = server.pay("paid", currency="SAR")
        self.assertEqual((replay.replayed, replay.body["id"]), (True, ledger[0]["id"]))
        # A till that is upgraded in the middle of a sale repeats it with its reference.
        self.assertEqual(server.pay_for("open-sale", "paid", currency="SAR").raw, replay.raw)
        self.assertEqual(server.pay("closed").status, 410)
        self.assertEqual(server.call("GET", "/stock/tea").body["reserved"], 2)
        self.assertEqual(server.follow("refund", ledger[1]["id"]).body["amount"], 1250)
        self.assert_follows_up(server, ledger[0]["id"])

    @unittest.skipIf(STORE_KIND == "sqlite", "it is about PostgreSQL's set-up")
    def test_servers_that_start_together_on_postgresql(self):
        server = self.start()
        payment = server.pay(new_key(), currency="SAR").body["id"]
        server.follow("refund", payment, amount=250)
        server.kill()
        shared(Postgres).query("DROP TABLE holds, guards, forwards; DELETE FROM identity", self.store.rpartition(",")[2])
        self.assert_follows_up(at_once(4, lambda _: self.start())[0], payment)
