"""The manual's chains, run as they are written against the reference server."""
import json
import os
import subprocess

from manual import sample
from merchant import ServerTest


class Chains(ServerTest):
    def setUp(self):
        super().setUp()
        self.server = self.start()

    def shell(self, script, status=0):
        path = f"{os.environ['TILLONCE_BIN']}:{os.environ['PATH']}"
        done = subprocess.run(["bash", "-ec", script], cwd=self.folder, text=True, capture_output=True,
                              env=os.environ | {"PATH": path, "URL": self.server.url, "TILLONCE_TOKEN": "demo"})
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout

    def play(self, words, status=0):
        return self.shell(sample("docs/command.md", "sh", words), status)

    def expect(self, ledger, **totals):
        self.assertEqual([(entry["kind"], entry["amount"]) for entry in self.server.ledger()[1:]], ledger)
        row = json.loads(self.shell("tillonce totals --store till.journal --json"))
        self.assertEqual({name: value for name, value in row.items() if value}, {"currency": "SAR", **totals})

    def test_bar_tab_with_a_tip_and_a_partial_refund(self):
        self.play("--kind capture")
        self.expect([("capture", 5600)], paid=5600, net=5600)
        self.assertRegex(self.play("--kind refund"), r"tip +6\.00 SAR\n +refunded +8\.00 SAR")
        self.expect([("capture", 5600), ("refund", 800)], paid=5600, refunded=800, net=4800)

    def test_void(self):
        self.play("--kind void")
        self.expect([("void", 2000)], paid=2000, voided=2000)

    def test_reversal(self):
        self.shell("""tillonce submit --store till.journal --url "$URL" --ref T1/104 \
            --data '{"amount":1250,"currency":"SAR"}'""")
        self.assertIn("failed (reversed)", self.play("--reverse-path", status=10))
        self.expect([("refund", 1250)], paid=1250, refunded=1250)
