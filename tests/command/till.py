"""Runs the command as a shop's script would, with a fresh store and gateway for each test."""

import json
import lzma
import os
import pty
import select
import signal
import subprocess
import tempfile
import time
import unittest
from dataclasses import dataclass
from pathlib import Path

from gateway import CANCEL, LOOKUP, SEND, Gateway, lose_answer, lose_request, unavailable

COMMAND = os.environ["TILLONCE_COMMAND"]
BODY = '{"amount":1250,"currency":"SAR"}'
TOKEN = "tok_never_stored_7c1e"
PATIENCE_S = 120
EXIT_CODES = {"succeeded": 0, "failed": 10, "review": 12}
# A sanitizer's own exit code is 1, which a test could take for an expected error.
SANITIZER_EXIT = 99


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def refs(self):
        return [row["ref"] for row in self.rows]


class Running:
    """A command under way. With terminal=True its standard error is a pseudo-terminal."""

    def __init__(self, line, terminal=False, token=TOKEN, env=None, **popen):
        clean = {name: value for name, value in os.environ.items() if "_proxy" not in name.lower()}
        for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
            clean[name] = f"{clean.get(name, '')}:exitcode={SANITIZER_EXIT}"
        self.screen = b""
        self.terminal, errors = pty.openpty() if terminal else (None, subprocess.PIPE)
        self.process = subprocess.Popen(
            [word if isinstance(word, bytes) else str(word) for word in line],
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": errors, **popen},
            env={**clean, "TILLONCE_TOKEN": token, **(env or {})},
        )
        if terminal:
            os.close(errors)

    def _screen_read(self):
        if not select.select([self.terminal], [], [], PATIENCE_S)[0]:
            raise TimeoutError(f"the terminal stays at {self.screen!r}")
        try:
            chunk = os.read(self.terminal, 65536)
        except OSError:  # the command has ended
            return False
        self.screen += chunk
        return bool(chunk)

    def until_shown(self, words):
        while words.encode() not in self.screen:
            assert self._screen_read(), f"{words!r} never appeared in {self.screen!r}"
        return self

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.finish()

    def kill(self):
        self.process.kill()
        return self.finish()

    def finish(self, given=None):
        try:
            out, err = self.process.communicate(given, timeout=PATIENCE_S)
            while self.terminal is not None and self._screen_read():
                pass
        finally:
            self.close()
        # Strict decoding: whatever the command was given, it prints UTF-8.
        result = Result(self.process.returncode, (out or b"").decode(), (err or self.screen).decode())
        assert result.code != SANITIZER_EXIT, result.err
        return result

    def close(self):
        self.process.kill()
        self.process.wait()
        if self.terminal is not None:
            os.close(self.terminal)
            self.terminal = None


class TillTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.store = self.folder / "till.journal"
        self.use_gateway()

    def use_gateway(self, **settings):
        self.gateway = Gateway(**settings)
        self.addCleanup(self.gateway.close)
        return self.gateway

    def use_old_store(self, name):
        """One that version 0.1.0 made."""
        self.store.write_bytes(lzma.decompress(Path(__file__).with_name(f"{name}-v1.journal.xz").read_bytes()))

    def file(self, content, name="body.json"):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def start(self, verb, *words, human=False, command=(COMMAND,), **running):
        """Later words override the store and the URL, since an option's last value counts."""
        line = [*command, verb, "--store", self.store, *([] if human else ["--json"])]
        if verb in ("submit", "resume", "cancel", "move"):
            line += ["--url", self.gateway.url]
        started = Running([*line, *words], **running)
        self.addCleanup(started.close)
        return started

    def tillonce(self, verb, *words, **running):
        return self.start(verb, *words, **running).finish()

    def start_submit(self, *words, ref="A104", body=BODY, **running):
        return self.start("submit", "--ref", ref, "--data", body, *words, **running)

    def submit(self, *words, **named):
        return self.start_submit(*words, **named).finish()

    def submit_until(self, progress, *words, **named):
        """Presses Ctrl-C once the terminal shows these words, so no test guesses a duration."""
        return self.start_submit(*words, terminal=True, **named).until_shown(progress).interrupt()

    def submit_offline(self, *words, **named):
        return self.submit_until("cannot reach the server", *words, **named)

    def submit_unknown(self, *words, charged=True, **named):
        """Leaves an intent unknown, and the gateway down until recover()."""
        self.gateway.next(SEND, lose_answer if charged else lose_request)
        for route in (SEND, LOOKUP, CANCEL):
            self.gateway.always(route, unavailable)
        return self.submit_until("asking the server", *words, **named)

    def expect(self, result, state, reason=None):
        """The one intent that the command printed, checked with its exit code."""
        self.assertEqual([row["state"] for row in result.rows], [state], result)
        self.assertEqual(result.code, EXIT_CODES.get(state, 11), result)
        if reason:
            self.assertEqual(result.rows[0]["reason"], reason, result)
        return result.rows[0]

    def expect_error(self, result, code, *named):
        self.assertEqual((result.code, result.out), (code, ""), result)
        for words in named:
            self.assertIn(words.lower(), result.err.lower())

    def expect_charges(self, *bodies):
        charged = [charge.body.decode() for charge in self.gateway.charges]
        self.assertEqual(sorted(charged), sorted(bodies))

    def listed(self, *words):
        result = self.tillonce("list", *words)
        self.assertEqual(result.code, 0, result)
        return {row["ref"]: row["state"] for row in result.rows}


def sleep_past(start, seconds):
    """For deadlines, the only events that nothing announces."""
    time.sleep(max(0.0, start + seconds + 0.2 - time.monotonic()))
