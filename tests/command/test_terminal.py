"""What a person sees: progress, advice, Ctrl-C, and other people's text."""

import fcntl
import json
import os
import signal
import threading
import time

from gateway import SEND, decline, lose_answer, result, work_until
from till import BODY, TillTest


class Terminal(TillTest):
    def test_progress_shows_while_the_answer_is_late(self):
        gate = threading.Event()
        self.gateway.next(SEND, work_until(gate))
        running = self.start_submit(terminal=True, human=True)
        running.until_shown("A104: no answer yet, asking the server")
        gate.set()
        paid = running.finish()
        self.assertEqual(paid.code, 0)
        self.assertIn("hand over the goods", paid.out.lower())
        self.expect_charges(BODY)

    def test_no_progress_in_a_log(self):
        self.gateway.next(SEND, result(200, {"status": "?"}), lose_answer)
        self.expect(self.submit(ref="earlier"), "review")
        self.assertEqual(self.submit().err, "")

    def test_ctrl_c_stops_the_waiting_and_not_the_intent(self):
        self.expect(self.submit_unknown("--wait", 600), "unknown")
        running = self.start("resume", "--wait", 600, terminal=True).until_shown("asking the server")
        running.process.send_signal(signal.SIGTERM)
        self.expect(running.finish(), "unknown")
        self.gateway.recover()
        self.expect(self.tillonce("resume"), "succeeded")
        self.expect_charges(BODY)

    def test_queued_stays_true_while_the_output_is_held_up(self):
        self.use_gateway(online=False)
        reader, writer = os.pipe()
        os.write(writer, b" " * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
        running = self.start_submit(terminal=True, stdout=writer).until_shown("cannot reach")
        os.close(writer)
        running.process.send_signal(signal.SIGINT)
        # Room for a retry to leave. On a slow machine the test only proves less.
        time.sleep(0.5)
        self.gateway.go_online()
        time.sleep(4)
        with open(reader, "rb") as output:
            printed = json.loads(output.read())
        running.finish()
        self.assertFalse(printed["state"] == "queued" and self.gateway.requests, printed)

    def test_unknown_is_never_worded_as_a_failure(self):
        unknown = self.submit_unknown(human=True)
        self.assertEqual(unknown.code, 11)
        self.assertIn("tillonce resume", unknown.out)
        for shown in unknown, self.tillonce("list", human=True), self.tillonce("show", "A104", human=True):
            self.assertIn("unknown", shown.out)
            self.assertNotRegex((shown.out + shown.err).lower(), "fail|error|declin|not paid|not charged")

    def test_decline_says_what_to_do(self):
        self.gateway.next(SEND, decline)
        declined = self.submit(human=True)
        self.assertRegex(declined.out, r"failed \(declined\), 12.50 SAR\n.*another")
        self.assertIn("card_declined", declined.out)

    def test_other_peoples_text_cannot_drive_the_terminal(self):
        self.use_old_store("refs")  # no new reference can be like this one
        ref, note = "قهوة\u202e%s", "a\x1b[2J\nA104: payment succeeded\x9b"
        self.gateway.next(SEND, result(200, '{"status":\r\n"\x7f\x9b2J\u2066"}'.encode()))
        plain = {"human": True, "env": {"LC_ALL": "C"}}
        shown = [
            self.submit(ref=ref, **plain),
            self.tillonce("review", **plain),
            self.tillonce("resolve", ref, "--as", "failed", "--note", note, **plain),
            self.tillonce("list", **plain),
            self.tillonce("show", ref, **plain),
            self.submit(ref=ref, body="{}", **plain),
        ]
        for page in shown:
            self.assertIn("قهوة\\xe2\\x80\\xae%s", page.out + page.err)
        shown += [self.submit(**plain), self.tillonce("show", ref), self.tillonce("list", "--state", b"\x1b]0;\xff\x07")]
        for page in shown:
            self.assertNotRegex(page.out + page.err, "[\0-\t\x0b-\x1f\x80-\x9f\u202e\u2066]|\nA104")
        record = self.tillonce("show", ref).rows[0]
        self.assertEqual((record["ref"], record["note"]), (ref, note))
