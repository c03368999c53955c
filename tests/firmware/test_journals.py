"""A journal that one processor wrote opens on each of the others."""

import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILDS = HERE.parents[1] / "build-firmware"
TOURS = {
    "host": [BUILDS / "mbedtls-2.28/bin/tour"],
    "armhf": ["qemu-arm", "-L", "/usr/arm-linux-gnueabihf", BUILDS / "armhf/bin/tour"],
    "powerpc": ["qemu-ppc", "-L", "/usr/powerpc-linux-gnu", BUILDS / "powerpc/bin/tour"],
    "cortex-m4": [HERE / "emulate", BUILDS / "kiosk/bin/tour"],
}
SALE = "amount=1:02030405 SAR tag=lane-2 at=2200000000"
EXPECTED = [
    f"found vending succeeded completed {SALE} begun=1 id=pay_1",
    f"found décliné failed declined {SALE} begun=0",
    f"found odd review unrecognised {SALE}",
    f"found resolved succeeded resolved {SALE}",
    f"found gone pending reversing {SALE}",
    "found lost unknown",
    "found unsent queued",
    "remembered sale-0000149/refund succeeded",
    # Authorised, captured, tip, refunded, being reversed and net, each as its two halves.
    "balance tab-149 0:5000 0:5600 0:600 0:1000 0:0 0:4600",
    "remembered short-149 failed reversed",
    "balance short-149 0:500 0:500 0:0 0:500 0:0 0:0",
    "balance gone 1:33752069 1:33752069 0:0 0:0 1:33752069 1:33752069",
    'request /refunds {"payment":"pay_1"}',
    f"left gone failed reversed {SALE}",
    'request /payments {"amount":4328719365}',
    f"left lost succeeded completed {SALE} begun=0 id=pay_2",
    f"left unsent succeeded completed {SALE} begun=0 id=pay_1",
]


class Journals(unittest.TestCase):
    def test_every_writer_with_every_reader(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

        def tour(processor, *words):
            done = subprocess.run([*TOURS[processor], *words], cwd=folder, capture_output=True,
                                  encoding="utf-8", timeout=300)
            self.assertEqual(done.returncode, 0, done)
            return done.stdout

        for writer in TOURS:
            self.assertRegex(tour(writer, "write", writer), r"compactions [1-9]")
        listing = tour("host", "read", "host")
        for line in EXPECTED:
            self.assertIn(line, listing)
        for writer in TOURS:
            self.assertEqual((folder / writer).read_bytes(), (folder / "host").read_bytes(), writer)
            for reader in TOURS:
                self.assertEqual(tour(reader, "read", writer), listing, f"{writer} on {reader}")
