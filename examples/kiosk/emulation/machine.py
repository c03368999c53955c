"""The kiosk's board in QEMU, with its power switch, its clock and its panel."""
from __future__ import annotations

import queue
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .modem import Modem

PATIENCE_S = 180  # used up only when something is broken
FLASH_BYTES = 256 * 1024
OFF = ["OFF"]  # not from the panel: the emulator has ended


class KioskError(Exception):
    """Something did not happen as it must."""


class Machine:
    def __init__(self, firmware: Path, folder: Path, modem: Modem) -> None:
        self.firmware = firmware
        self.folder = folder
        self.modem = modem
        self.said: list[str] = []
        self.watch: Callable[[list[str]], None] = lambda words: None
        self.skipped_s = 0.0  # how far the world's clock has been put forward
        self._boot = 0
        self._count_began = time.monotonic()
        self._process: subprocess.Popen[bytes] | None = None
        self._panel: socket.socket | None = None
        self._threads: list[threading.Thread] = []
        self._lines: queue.Queue[list[str]] = queue.Queue()
        folder.mkdir()
        (folder / "flash").write_bytes(b"\xff" * FLASH_BYTES)
        (folder / "noise").symlink_to("/dev/urandom")

    def power_on(self, *, count_kept: bool = False, date_known: bool = False) -> None:
        """The clock's count outlasts deep sleep, and not a power cut."""
        self.power_off()
        now = time.monotonic() + self.skipped_s
        if not count_kept:
            self._boot += 1
            self._count_began = now
        date = int(time.time() + self.skipped_s) if date_known else 0
        count_ms = int((now - self._count_began) * 1000)
        (self.folder / "clock").write_text(f"{self._boot} {count_ms} {date}")
        pairs = [socket.socketpair() for _ in ("modem", "panel")]
        command = ["qemu-system-arm", "-M", "mps2-an386", "-display", "none", "-monitor", "none",
                   "-semihosting-config", "enable=on,target=native", "-kernel", str(self.firmware)]
        for index, (_, far) in enumerate(pairs):
            command += ["-chardev", f"socket,id=uart{index},fd={far.fileno()}",
                        "-serial", f"chardev:uart{index}"]
        self._process = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL,
                                         pass_fds=[far.fileno() for _, far in pairs])
        for _, far in pairs:
            far.close()
        self._lines = queue.Queue()
        self._panel = pairs[1][0]
        self._threads = [threading.Thread(target=self._attend, args=(near, listener), daemon=True)
                         for (near, _), listener in zip(pairs, (self.modem.serve, self._listen))]
        for thread in self._threads:
            thread.start()

    def cut_power(self) -> None:
        """SIGKILL, from any thread. What the kiosk had said still arrives."""
        if self._process:
            self._process.kill()

    def power_off(self) -> None:
        self.cut_power()
        if self._process:
            self._process.wait()
        for thread in self._threads:
            thread.join()

    def press(self, line: str) -> None:
        if self._panel:
            with suppress(OSError):
                self._panel.sendall(f"{line}\n".encode())

    def hear(self) -> list[str]:
        try:
            return self._lines.get(timeout=PATIENCE_S)
        except queue.Empty:
            raise self.error("the kiosk fell silent") from None

    def until(self, start: str) -> list[str]:
        """The next line that starts with these words."""
        wanted = start.split()
        deadline = time.monotonic() + PATIENCE_S
        while (words := self.hear())[:len(wanted)] != wanted:
            if words == OFF or time.monotonic() > deadline:
                raise self.error(f"the kiosk never said {start}")
        return words

    def error(self, what: str) -> KioskError:
        return KioskError("\n  ".join([f"{what}. Its last words:", *self.said[-20:]]))

    @staticmethod
    def _attend(uart: socket.socket, listener: Callable[[socket.socket], None]) -> None:
        with uart:
            listener(uart)

    def _listen(self, panel: socket.socket) -> None:
        with suppress(ConnectionError), panel.makefile() as lines:
            while (line := lines.readline()).endswith("\n"):
                self.said.append(line.strip())
                self.watch(line.split())
                self._lines.put(line.split())
        self._lines.put(OFF)
