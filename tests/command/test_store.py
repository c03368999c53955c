"""Stores that are missing, foreign, damaged, read-only or full."""

import os
import subprocess

from till import BODY, COMMAND, TillTest

NOBODY = 65534
VERBS = [
    ["list"], ["review"], ["totals"], ["export"], ["compact"], ["resume"], ["show", "A104"],
    ["ack", "A104"], ["cancel", "A104"], ["resolve", "A104", "--as", "failed", "--note", "n"],
]


class Store(TillTest):
    def expect_untouched(self, cause):
        before, requests = self.store.read_bytes(), len(self.gateway.requests)
        self.expect_error(self.submit(ref="new"), 1, "new", self.store.name, cause)
        for verb in VERBS:
            self.expect_error(self.tillonce(*verb), 1, self.store.name, cause)
        self.assertTrue(self.store.read_bytes() == before)
        self.assertEqual(len(self.gateway.requests), requests)

    def test_only_submit_creates_one(self):
        for verb in VERBS:
            self.expect_error(self.tillonce(*verb), 1, self.store.name)
        self.assertEqual(os.listdir(self.folder), [])
        self.submit("--store-size", "512K", umask=0)
        status = self.store.stat()
        self.assertEqual((status.st_mode & 0o777, status.st_size), (0o600, 512 * 1024))

    def test_missing_folder_or_a_folder(self):
        self.expect_error(self.submit("--store", self.folder / "no" / "till"), 1, "no such file")
        self.expect_error(self.submit("--store", self.folder), 1, self.folder.name)
        self.assertEqual(self.gateway.requests, [])

    def test_foreign_file_is_left_alone(self):
        for content in b"notes\n", b"day,total\r\n" * 50_000, bytes(range(256)) * 4096 * 4:
            self.store.write_bytes(content)
            self.expect_untouched("not a tillonce")

    def test_damaged_store_is_left_alone(self):
        for ref in "A104", "B1", "C1":
            self.submit(ref=ref, body=f'{{"order":"{ref}"}}')
        self.store.write_bytes(self.store.read_bytes().replace(b'"A104"', b'"A105"'))
        self.expect_untouched("damaged")

    def test_read_only_store_can_be_listed_and_nothing_is_sent(self):
        self.submit()
        user = {}
        if os.geteuid() == 0:  # whom no file mode stops
            # Were the copy open for writing here, another test's child could inherit it, and the
            # kernel refuses to run a file that anyone has open for writing.
            subprocess.run(["install", COMMAND, self.folder / "tillonce"], check=True)
            user = {"user": NOBODY, "command": [self.folder / "tillonce"]}
            os.chown(self.folder, NOBODY, -1)
            for path in self.folder.glob(f"{self.store.name}*"):
                os.chown(path, NOBODY, -1)
        for path in self.folder.glob(f"{self.store.name}*"):
            path.chmod(0o400)
        self.expect_error(self.submit(ref="B1", **user), 1, "B1", "permission denied")
        self.expect_error(self.tillonce("ack", "A104", **user), 1, "permission denied")
        self.assertEqual(self.tillonce("list", **user).refs, ["A104"])
        self.expect_charges(BODY)

    def test_no_room_on_the_disk_sends_nothing(self):
        cramped = "prlimit", "--fsize=100000", COMMAND
        self.expect_error(self.submit(command=cramped), 1, "A104", self.store.name, "too large")
        self.assertEqual(self.gateway.requests, [])
        self.expect(self.submit(), "succeeded")

    def test_write_that_fails_sends_nothing_and_loses_nothing(self):
        self.submit()
        self.expect_error(self.submit(ref="B1", command=("prlimit", "--fsize=1", COMMAND)), 1, "B1")
        self.assertEqual(self.listed(), {"A104": "succeeded"})
        self.expect_charges(BODY)

    def test_full_store_refuses_only_new_intents(self):
        self.use_gateway(online=False)
        stored = []
        for order in range(100):
            body = f'[{order},"{"x" * 12_000}"]'
            sizes = "--store-size", "256K", "--store-limit", "256K"
            last = self.submit(*sizes, "--wait", 0, ref=f"F{order}", body=body)
            if last.code != 11:
                break
            stored.append(body)
        self.expect_error(last, 1, f"F{len(stored)}", "full")
        self.gateway.go_online()
        self.assertEqual(self.tillonce("resume", "--ack").code, 0)
        self.expect(self.submit(ref="after", body=body), "succeeded")
        self.expect_charges(*stored, body)
