"""`tillonce check` and `tillonce salvage` on store files, judged by the gateway's charges."""

import fcntl
import os
import random
import time
import unittest

from till import BODY, COMMAND, TillTest

REFS = ("done-1", "paid-2", "lost-3")
MONEY = ("--amount", 1250, "--currency", "SAR")


class DamagedTest(TillTest):
    def trade(self, *words):
        """One sale is acknowledged, one paid, and one charged without an answer."""
        self.expect(self.submit("--ack", *words, ref=REFS[0]), "succeeded")
        self.expect(self.submit(*words, ref=REFS[1]), "succeeded")
        self.key = self.expect(self.submit_unknown(*MONEY, *words, ref=REFS[2]), "unknown")["key"]
        self.gateway.recover()

    def damage(self, text=REFS[2].encode()):
        data = bytearray(self.store.read_bytes())
        data[data.index(text)] ^= 0x40
        self.store.write_bytes(data)

    def files(self):
        """All but SQLite's shared memory, in which readers too leave their marks."""
        return {path.name: path.read_bytes() for path in self.folder.iterdir()
                if not path.name.endswith("-shm")}

    def salvage(self, *words):
        original = self.store.read_bytes()
        result = self.tillonce("salvage", *words)
        self.assertEqual(result.code, 0, result)
        [report] = result.rows
        with open(report["kept"], "rb") as kept:
            self.assertTrue(kept.read() == original)
        self.assertEqual([name for name in self.files() if "salvaging" in name], [])
        return report

    def expect_refusal(self, named, *words, **running):
        before = self.files()
        self.expect_error(self.tillonce("salvage", *words, **running), 1, named)
        self.assertTrue(self.files() == before)

    def expect_recovered(self, *words):
        self.assertEqual(self.tillonce("check", *words).code, 0)
        rows = self.tillonce("list", *words).rows
        self.assertEqual([(row["ref"], row["state"], row["reason"]) for row in rows],
                         [(ref, "review", "salvaged") for ref in REFS[1:]])
        self.assertEqual((rows[1]["key"], rows[1]["amount"]), (self.key, 1250))
        self.expect_error(self.submit(*words, ref=REFS[0]), 1, "acknowledged")
        self.expect(self.submit(*words, ref=REFS[1]), "review", "salvaged")
        self.expect(self.submit(*MONEY, *words, ref=REFS[2]), "review", "salvaged")
        self.assertEqual(self.tillonce("resume", *words).code, 12)
        self.expect_charges(*[BODY] * 3)
        settle = ("--as", "succeeded", "--note", "on the statement")
        self.assertEqual(self.tillonce("resolve", REFS[2], *settle, *words).code, 0)
        self.expect(self.submit("--ack", *words, ref="next-4"), "succeeded")
        self.expect_charges(*[BODY] * 4)


class Check(DamagedTest):
    def test_a_sound_store_beside_its_writer(self):
        self.trade()
        before = self.files()
        with open(self.store, "rb") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            [report] = self.tillonce("check").rows
            self.assertIn("Sound", self.tillonce("check", human=True).out)
        self.assertEqual((report["version"], report["sealed"], report["unacknowledged"]),
                         (2, False, 2))
        self.assertTrue(self.files() == before)

    def test_damage_in_a_finished_sale(self):
        self.trade()
        self.damage(REFS[0].encode())
        before = self.files()
        self.expect_error(self.tillonce("check"), 1, "damaged", "salvage")
        self.assertTrue(self.files() == before)


class Salvage(DamagedTest):
    def test_one_wrong_byte(self):
        self.trade()
        self.damage()
        self.expect_error(self.submit(ref=REFS[2]), 1, "damaged")
        report = self.salvage()
        self.assertEqual([report[name] for name in ("review", "remembered", "mended", "missing")],
                         [2, 1, 1, 0])
        self.assertIn("succeeded", self.tillonce("list").rows[0]["response"])
        self.assertEqual(self.store.stat().st_mode & 0o777, 0o600)
        self.expect_recovered()

    def test_a_first_header_that_is_wiped(self):
        self.trade()
        with open(self.store, "r+b") as store:
            store.write(bytes(4096))
        self.expect_error(self.tillonce("list"), 1, "not a")
        self.salvage()
        self.expect_recovered()

    def resize(self, size):
        self.trade()
        os.truncate(self.store, size)
        self.assertEqual(self.tillonce("check").code, 1)
        report = self.salvage()
        self.assertEqual(self.store.stat().st_size, 4 << 20)
        self.expect_recovered()
        return report

    def test_a_file_that_was_cut_short(self):
        self.assertEqual(self.resize(100001)["unreadable_bytes"], (4 << 20) - 100001)

    def test_a_file_that_was_cut_to_the_size_of_another_store(self):
        self.resize(1 << 20)

    def test_a_file_that_was_added_to(self):
        self.resize((4 << 20) + 2)

    def test_a_cut_through_a_record_keeps_its_reference(self):
        self.trade()
        os.truncate(self.store, self.store.read_bytes().index(REFS[2].encode()) + 10)
        self.assertEqual(self.salvage()["doubtful"], 1)
        self.expect_recovered()

    def test_the_words_for_people(self):
        self.trade()
        os.truncate(self.store, 100000)
        shown = self.tillonce("salvage", human=True).out
        for words in ("till.journal.kept-1", "2 intents are now in review", "provider's records"):
            self.assertIn(words, shown)

    def test_refusals_change_nothing(self):
        self.expect_refusal("no such file")
        for content in (b"", random.Random(1).randbytes(1 << 20)):
            self.store.write_bytes(content)
            self.expect_refusal("not a")
        self.store.unlink()
        self.trade()
        self.expect_refusal("sound")
        self.expect_refusal("sound", "--key-lost")
        self.damage()
        with open(self.store, "rb") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            self.expect_refusal("in use", "--wait", 0.1)
            fcntl.flock(held, fcntl.LOCK_UN)  # another test's child may hold the file open
        self.expect_refusal("too large", command=("prlimit", f"--fsize={1 << 20}", COMMAND))

    def test_a_second_salvage_keeps_both_originals(self):
        self.trade()
        kept = set()
        for _ in range(2):
            self.damage()
            kept.add(self.salvage()["kept"])
        self.assertEqual(len(kept), 2)
        self.expect_recovered()

    def test_what_a_power_cut_leaves_is_taken_up(self):
        self.trade()
        self.damage()
        self.file(b"half", "till.journal.salvaging")
        os.link(self.store, self.folder / "till.journal.kept-1")
        self.assertTrue(self.salvage()["kept"].endswith("kept-1"))
        self.expect_recovered()

    def test_a_kill_leaves_the_old_store_or_the_whole_new_one(self):
        self.trade()
        self.damage()
        original = self.store.read_bytes()
        delay = 0.002
        while self.store.read_bytes() == original:
            self.assertLess(delay, 120)
            running = self.start("salvage")
            time.sleep(delay)
            running.kill()
            delay *= 1.3
        self.assertTrue(self.files()["till.journal.kept-1"] == original)
        self.expect_recovered()

    def test_a_link_is_followed(self):
        self.trade()
        self.damage()
        self.store.symlink_to(self.store.rename(self.folder / "real"))
        self.assertTrue(self.salvage()["kept"].endswith("real.kept-1"))
        self.assertTrue(self.store.is_symlink())
        self.expect_recovered()

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_root_leaves_the_store_to_its_owner(self):
        self.trade()
        self.damage()
        os.chown(self.store, 4711, 4712)
        self.store.chmod(0o660)
        self.salvage()
        status = self.store.stat()
        self.assertEqual((status.st_uid, status.st_gid, status.st_mode & 0o777), (4711, 4712, 0o660))

    def test_a_full_store_grows_so_that_the_till_can_trade(self):
        sale = {"body": '{"text":"' + "x" * 20000 + '"}'}
        sold = 0
        sizes = "--store-size", "256K", "--store-limit", "256K"
        while self.submit(*sizes, ref=f"big-{sold}", **sale).code == 0:
            sold += 1
        self.damage(b"big-1")
        self.assertEqual(self.salvage()["review"], sold)
        self.expect(self.submit(ref=f"big-{sold}", **sale), "succeeded")

    def test_sales_whose_acknowledgements_are_lost_come_back_without_their_erased_bodies(self):
        body = '{"text":"' + "x" * 20000 + '"}'
        for number in range(6):
            words = ("--ack", "--store-size", "256K")
            self.expect(self.submit(*words, ref=f"big-{number}", body=body), "succeeded")
        data = bytearray(self.store.read_bytes())
        for at in range(8, len(data), 4096):
            if data[at] == 0xFC:
                data[at:at + 8] = b"\xaa" * 8
        self.store.write_bytes(data)
        report = self.salvage()
        self.assertEqual((report["review"] + report["remembered"], report["secrets_dropped"]), (6, 0))
        self.assertGreater(report["review"], 0)
        self.assertEqual((report["secrets_lost"], self.store.stat().st_size), (0, 256 << 10))
