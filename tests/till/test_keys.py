"""The interactive till, through a terminal. TILLONCE_BIN is the folder of the built programs."""
import os
import pty
import re
import select
import socket
import subprocess
import termios
import unittest
from pathlib import Path

from services import PATIENCE, eventually

RUN = [Path(__file__).resolve().parents[2] / "examples/till/run", os.environ["TILLONCE_BIN"]]


class Till(unittest.TestCase):
    def setUp(self):
        self.keyboard, self.terminal = pty.openpty()
        self.addCleanup(os.close, self.keyboard)
        self.addCleanup(os.close, self.terminal)
        self.settings = termios.tcgetattr(self.terminal)
        self.process = subprocess.Popen(RUN, stdin=self.terminal, stdout=self.terminal,
                                        stderr=self.terminal)
        self.addCleanup(self.quit)
        self.unread = ""
        self.port = int(self.press("", r"(?s)127\.0\.0\.1:(\d+)\. .*Sale 1")[1])

    def quit(self):
        os.write(self.keyboard, b"\x03")
        self.assertEqual(self.process.wait(PATIENCE), 0)
        self.assertEqual(termios.tcgetattr(self.terminal), self.settings)
        eventually(self.is_cut)

    def press(self, keys, pattern):
        """Waits for the pattern on the screen, after the last one that was waited for."""
        os.write(self.keyboard, keys.encode())
        while not (found := re.search(pattern, self.unread)):
            if not select.select([self.keyboard], [], [], PATIENCE)[0]:
                self.fail(f"no {pattern!r} in {self.unread!r}")
            self.unread += os.read(self.keyboard, 4096).decode()
        self.unread = self.unread[found.end():]
        return found

    def is_cut(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) != 0

    def cut(self):
        self.press("n", "network is cut")
        eventually(self.is_cut)

    def test_a_cut_and_a_second_tap_charge_once(self):
        self.press("\x1b[3~", "q quit")  # Delete, which is no cake
        self.press("p", "Ring something up")
        self.press("12", r"total 9\.70")
        key = self.press("p", r"stored under key (\w{8})")[1]
        self.press("", r"\[(sending|pending|unknown|succeeded)\]")
        self.cut()
        self.press("p", f"joined key {key}")
        self.press("3", "basket is closed")
        self.press("n", "network is back")
        eventually(lambda: self.press("\n", "not settled|Sale 2")[0] == "Sale 2")
        self.press("l", rf"has 1 entry\s+payment +till-1/1 +key {key}  9\.70 EUR")

    def test_an_offline_sale_is_cancelled_and_paid_under_a_new_key(self):
        self.cut()
        first = self.press("1p", r"stored under key (\w{8})")[1]
        self.press("", r"\[queued\] Not sent yet")
        self.press("\n", "not settled")
        self.press("x", r"\[failed\] Cancelled")
        self.press("l", "has 0 entries")
        second = self.press("3P", r"stored under key (\w{8})")[1]
        self.assertNotEqual(first, second)
        self.press("n", r"\[succeeded\] Paid")
        self.press("p", f"joined key {second}")
        self.press("l", rf"has 1 entry\s+payment +till-1/1 +key {second}  7\.30 EUR")

    def test_a_customer_who_walks_away_gets_the_money_back(self):
        self.press("w", "no payment to undo")
        self.press("1p", r"\[succeeded\]")
        self.cut()
        self.press("w", r"(?s)Walked away.*\[pending\]")
        self.press("\n", "not settled")
        self.press("n", r"\[failed\]")
        self.press("l", r"has 2 entries\s+payment .* 3\.20 EUR\s+refund .* 3\.20 EUR")
        self.press("\nt", r"(?s)Sale 2.*taken 0\.00 EUR, after 3\.20 EUR given back")

    def test_each_currency_has_its_own_decimals_and_total(self):
        self.press("c1", "total 320 JPY")
        self.press("c", "before the first item")
        self.press("p", r"\[succeeded\]")
        self.press("\nc2", r"total 0\.650 KWD")
        self.press("p", r"\[succeeded\]")
        self.press("l", r"has 2 entries\s+payment .* 320 JPY\s+payment .* 0\.650 KWD")
        self.press("t", r"taken 320 JPY, .*\s+taken 0\.650 KWD")


class WithoutTerminal(unittest.TestCase):
    def test_it_says_what_it_needs(self):
        done = subprocess.run(RUN, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("in a terminal", done.stderr)
