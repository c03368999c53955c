"""The far end of the kiosk's UART. modem.h gives its dialect."""
from __future__ import annotations

import math
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field


@dataclass
class Fate:
    """How a call will end. The default is well."""

    refused: bool = False
    bytes_up: float = math.inf  # it dies once this much has gone to the server
    bytes_down: float = math.inf  # or come from it
    silently: bool = False  # and the kiosk is not told
    announced_s: float | None = None  # this long afterwards, the modem says that the network is back


@dataclass
class Call:
    number: int
    line: socket.socket
    fate: Fate
    dead: bool = False
    unsent: bytearray = field(default_factory=bytearray)


class Modem:
    """Whatever host the kiosk asks for, a call leads to one port on loopback."""

    def __init__(self, server_port: int, plan: Callable[[], Fate] = Fate) -> None:
        self.server_port = server_port
        self.plan = plan
        self.covered = True
        self.calls = 0
        self.drops = 0
        self._uart: socket.socket | None = None
        self._speaking = threading.Lock()
        self.call: Call | None = None
        self.stalled = False  # it holds what it is given, until catch_up()
        self._held: list[Call] = []  # the calls that ended in a stall, with no abort
        self._sending = threading.Lock()

    def catch_up(self) -> None:
        with self._sending:
            self.stalled = False
            for call in filter(None, [*self._held, self.call]):
                with suppress(OSError):
                    call.line.sendall(call.unsent)
            for call in self._held:
                self._hang_up(call)
            self._held.clear()

    def regain_coverage(self) -> None:
        self.covered = True
        if self._uart:
            self._say(self._uart, b"+NETWORK\n")

    def serve(self, uart: socket.socket) -> None:
        """Until the kiosk's power goes. The modem has its own, so a stalled call outlasts that."""
        self._uart = uart
        with suppress(ConnectionError), uart.makefile("rb") as commands:
            while (line := commands.readline()).endswith(b"\n"):
                name, _, rest = line.strip().partition(b"=")
                values = rest.split(b",")
                if name == b"AT+SEND":
                    self._send(uart, commands.read(int(values[1])))
                    continue
                self._end_call(abort=name == b"AT+ABORT")
                if name == b"AT+OPEN":
                    self.call = self._dial(uart, int(values[0]))
        if not self.stalled:
            self._end_call(abort=False)

    def _send(self, uart: socket.socket, data: bytes) -> None:
        with self._sending:
            if self.call and self.stalled:
                self.call.unsent += data
            elif self.call:
                self._pass_up(uart, self.call, data)

    def _end_call(self, abort: bool) -> None:
        with self._sending:
            if self.call and self.stalled and not abort:
                self._held.append(self.call)
            else:
                self._hang_up(self.call)
            self.call = None

    def _say(self, uart: socket.socket, message: bytes) -> None:
        with self._speaking, suppress(OSError):
            uart.sendall(message)

    def _dial(self, uart: socket.socket, number: int) -> Call | None:
        self.calls += 1
        fate = self.plan()
        if fate.refused or not self.covered:
            self._fail(uart, number, fate)
            return None
        call = Call(number, socket.create_connection(("127.0.0.1", self.server_port)), fate)
        call.line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._say(uart, b"+OPENED=%d\n" % number)
        threading.Thread(target=self._pass_down, args=(uart, call), daemon=True).start()
        return call

    def _pass_up(self, uart: socket.socket, call: Call, data: bytes) -> None:
        if call.dead:
            return
        with suppress(OSError):
            call.line.sendall(data[:int(min(len(data), call.fate.bytes_up))])
        call.fate.bytes_up -= len(data)
        if call.fate.bytes_up < 0:
            self._drop(uart, call)

    def _pass_down(self, uart: socket.socket, call: Call) -> None:
        with suppress(OSError), call.line:
            while not call.dead and (data := call.line.recv(1400)):
                piece = data[:int(min(len(data), call.fate.bytes_down))]
                self._say(uart, b"+DATA=%d,%d\n%b" % (call.number, len(piece), piece))
                call.fate.bytes_down -= len(data)
                if call.fate.bytes_down < 0:
                    self._drop(uart, call)
        if not call.dead:
            self._say(uart, b"+CLOSED=%d\n" % call.number)

    def _drop(self, uart: socket.socket, call: Call) -> None:
        self._hang_up(call)
        self._fail(uart, call.number, call.fate)

    def _fail(self, uart: socket.socket, number: int, fate: Fate) -> None:
        self.drops += 1
        if not fate.silently:
            self._say(uart, b"+CLOSED=%d\n" % number)
        if fate.announced_s is not None:
            threading.Timer(fate.announced_s, self._say, (uart, b"+NETWORK\n")).start()

    @staticmethod
    def _hang_up(call: Call | None) -> None:
        if call:
            call.dead = True
            with suppress(OSError):
                call.line.shutdown(socket.SHUT_RDWR)
