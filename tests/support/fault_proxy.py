#!/usr/bin/env python3
"""A bad network on loopback: an HTTP proxy that loses, swallows and cuts requests and answers.

    with FaultProxy(server_url, seeded(0.3, seed=1), observer=print) as proxy:
        pay(proxy.url)

As a command it prints its URL on the first line and runs until SIGTERM or Ctrl-C. SIGUSR1 takes it
offline and SIGUSR2 brings it back. The proxy never repeats a request.
"""
from __future__ import annotations

import argparse
import contextlib
import enum
import http.client
import ipaddress
import json
import math
import random
import select
import signal
import socket
import struct
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

LOOPBACK = "127.0.0.1"
HOP_HEADERS = {"connection", "keep-alive", "transfer-encoding", "content-length", "expect"}


class Fault(enum.Enum):
    """What happens to one request. A loss resets the connection; swallowing leaves it silent."""

    NONE = "none"
    LOSE_REQUEST = "lose-request"
    SWALLOW_REQUEST = "swallow-request"
    LOSE_ANSWER = "lose-answer"
    SWALLOW_ANSWER = "swallow-answer"
    TRUNCATE_ANSWER = "truncate-answer"
    UNAVAILABLE = "503"

    @property
    def reaches_server(self) -> bool:
        return self not in (Fault.LOSE_REQUEST, Fault.SWALLOW_REQUEST, Fault.UNAVAILABLE)


ALL_FAULTS = tuple(fault for fault in Fault if fault is not Fault.NONE)


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    arrived: float  # on time.monotonic()


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Sequence[tuple[str, str]]
    body: bytes

    def head(self) -> bytes:
        lines = [f"HTTP/1.1 {self.status} {http.client.responses.get(self.status, '')}"]
        lines += [f"{name}: {value}" for name, value in self.headers]
        lines += [f"Content-Length: {len(self.body)}", "", ""]
        return "\r\n".join(lines).encode("latin-1")


@dataclass(frozen=True)
class Exchange:
    request: Request
    fault: Fault
    answer: Answer | None  # the server's, whether or not the client gets it


# A plan is asked once per request, one call at a time, in order of arrival.
Plan = Callable[[Request], Fault]
# An observer hears of each request once, one call at a time, before the client can see its fate.
Observer = Callable[[Exchange], None]


def scripted(faults: Iterable[Fault] = (), only: Callable[[Request], bool] = lambda _: True) -> Plan:
    """One fault per request that `only` picks. When they run out, the network is clean."""
    remaining = iter(faults)
    return lambda request: next(remaining, Fault.NONE) if only(request) else Fault.NONE


def seeded(rate: float, seed: int, kinds: Sequence[Fault] = ALL_FAULTS) -> Plan:
    """Each request meets one of `kinds` with probability `rate`."""
    if not 0 <= rate <= 1:
        raise ValueError(f"the fault rate must be from 0 to 1, not {rate}")
    dice = random.Random(seed)
    return lambda _: dice.choice(kinds) if dice.random() < rate else Fault.NONE


def loopback_address(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    host = LOOPBACK if parts.hostname == "localhost" else parts.hostname or ""
    with contextlib.suppress(ValueError):
        is_origin = parts.scheme == "http" and parts.path in ("", "/")
        if is_origin and ipaddress.ip_address(host).is_loopback:
            return host, parts.port or http.client.HTTP_PORT
    raise ValueError(f"the upstream must be http://HOST:PORT on loopback, not {url!r}")


def _end_to_end(headers: Message) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers.items() if name.lower() not in HOP_HEADERS]


def _proxy_error(status: int) -> Answer:
    page = f"<h1>{http.client.responses[status]}</h1>\n"
    return Answer(status, [("Content-Type", "text/html")], page.encode())


def _bound_socket(port: int) -> socket.socket:
    bound = socket.socket()
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    bound.bind((LOOPBACK, port))
    return bound


def _is_readable(connection: socket.socket) -> bool:
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    return bool(poller.poll(0))


class FaultProxy:
    """Serves from its creation until close(). `plan`, `observer` and `rtt` may change meanwhile."""

    def __init__(self, upstream: str, plan: Plan = scripted(), *,
                 observer: Observer = lambda _: None, rtt: float = 0.0, port: int = 0) -> None:
        if not 0 <= rtt < math.inf:
            raise ValueError(f"the round-trip time must be 0 or more seconds, not {rtt}")
        self.upstream = loopback_address(upstream)
        self.plan, self.observer, self.rtt = plan, observer, rtt
        self._hooks = threading.Lock()
        self._clients: set[socket.socket] = set()
        self._listening: tuple[socket.socket, threading.Thread] | None = None
        # Never listens. It keeps the port ours while offline, when connections must be refused.
        self._reservation = _bound_socket(port)
        self.port: int = self._reservation.getsockname()[1]
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.go_online()

    def __enter__(self) -> FaultProxy:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.go_offline()
        self._reservation.close()

    def go_online(self) -> None:
        if self._listening:
            return
        listener = _bound_socket(self.port)
        listener.listen(socket.SOMAXCONN)
        acceptor = threading.Thread(target=self._accept, args=(listener,), daemon=True)
        self._listening = listener, acceptor
        acceptor.start()

    def go_offline(self) -> None:
        """Drops every open connection and refuses new ones."""
        if not self._listening:
            return
        listener, acceptor = self._listening
        self._listening = None
        listener.shutdown(socket.SHUT_RDWR)
        acceptor.join()
        listener.close()
        for client in self._clients.copy():
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def choose_fault(self, request: Request) -> Fault:
        with self._hooks:
            return self.plan(request)

    def report(self, exchange: Exchange) -> None:
        with self._hooks:
            self.observer(exchange)

    def _accept(self, listener: socket.socket) -> None:
        while True:
            try:
                client, _ = listener.accept()
            except OSError:
                if self._listening:
                    raise
                return
            self._clients.add(client)
            threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        upstream = http.client.HTTPConnection(*self.upstream)
        # Clients hang up whenever they like.
        with client, contextlib.closing(upstream), contextlib.suppress(OSError):
            _Relay(self, client, upstream)
        self._clients.discard(client)


class _Relay(BaseHTTPRequestHandler):
    """Carries the requests of one client connection over one connection to the server."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, proxy: FaultProxy, client: socket.socket,
                 upstream: http.client.HTTPConnection) -> None:
        self.proxy, self.upstream = proxy, upstream
        super().__init__(client, (LOOPBACK, 0), None)  # type: ignore[arg-type]

    def log_message(self, *_: object, **__: object) -> None:
        """The observer is the log."""

    def relay(self) -> None:
        request = self.read_request()
        if request is None:
            self.close_connection = True
            return
        fault = self.proxy.choose_fault(request)
        time.sleep(self.proxy.rtt / 2)
        answer = self.forward(request) if fault.reaches_server else None
        time.sleep(self.proxy.rtt / 2)
        self.proxy.report(Exchange(request, fault, answer))
        self.deliver(fault, answer or _proxy_error(502 if fault.reaches_server else 503))

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

    def read_request(self) -> Request | None:
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            self.send_error(411, "The fault proxy needs a Content-Length")
            return None
        body = self.rfile.read(int(length))
        if len(body) < int(length):
            return None
        return Request(self.command, self.path, self.headers, body, time.monotonic())

    def forward(self, request: Request) -> Answer | None:
        upstream = self.upstream
        if upstream.sock and _is_readable(upstream.sock):
            upstream.close()  # the server hung up while the connection was idle
        try:
            upstream.putrequest(request.method, request.path, skip_accept_encoding=True,
                                skip_host="Host" in request.headers)
            for name, value in _end_to_end(request.headers):
                upstream.putheader(name, value)
            if "Content-Length" in request.headers:
                upstream.putheader("Content-Length", str(len(request.body)))
            upstream.endheaders(request.body)
            response = upstream.getresponse()
            return Answer(response.status, _end_to_end(response.headers), response.read())
        except (OSError, http.client.HTTPException):
            upstream.close()
            return None

    def deliver(self, fault: Fault, answer: Answer) -> None:
        whole = answer.head() + answer.body
        if fault in (Fault.NONE, Fault.UNAVAILABLE):
            self.wfile.write(whole)
            return
        self.close_connection = True
        if fault is Fault.TRUNCATE_ANSWER:
            self.wfile.write(whole[:-(len(answer.body) // 2 + 1)])
        elif fault in (Fault.SWALLOW_REQUEST, Fault.SWALLOW_ANSWER):
            self.rfile.read()  # silence, until the client gives up
        else:
            # Closing with no time to linger sends a reset.
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def fault_list(text: str) -> list[Fault]:
    return [Fault(name.strip().lower()) for name in text.split(",")]


def print_exchange(exchange: Exchange) -> None:
    request, answer = exchange.request, exchange.answer
    print(json.dumps({"method": request.method, "path": request.path,
                      "key": request.headers["Idempotency-Key"], "fault": exchange.fault.value,
                      "status": answer.status if answer else None}), flush=True)


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="faults: " + ", ".join(fault.value for fault in Fault))
    parser.add_argument("--upstream", required=True, metavar="URL", help="the server, on loopback")
    plans = parser.add_mutually_exclusive_group()
    plans.add_argument("--faults", type=float, default=0.0, metavar="RATE",
                       help="the share of requests that meet a fault (default 0)")
    plans.add_argument("--script", type=fault_list, metavar="FAULT,...",
                       help="the faults of the first requests, in order")
    parser.add_argument("--kinds", type=fault_list, default=ALL_FAULTS, metavar="FAULT,...",
                        help="what --faults picks from (default: all)")
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument("--rtt", type=float, default=0.0, metavar="SECS",
                        help="added to each request, half on each way")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: a free one")
    parser.add_argument("--log", action="store_true", help="print a JSON line for each request")
    return parser


def main() -> None:
    parser = command_line()
    options = parser.parse_args()
    # Blocked before any thread starts, so that only sigwait() sees them.
    signals = {signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
    signal.pthread_sigmask(signal.SIG_BLOCK, signals)
    try:
        plan = (scripted(options.script) if options.script
                else seeded(options.faults, options.seed, options.kinds))
        proxy = FaultProxy(options.upstream, plan, rtt=options.rtt, port=options.port)
    except (ValueError, OverflowError, OSError) as error:
        parser.error(str(error))
    with proxy:
        if options.log:
            proxy.observer = print_exchange
        print(proxy.url, flush=True)
        switches = {signal.SIGUSR1: proxy.go_offline, signal.SIGUSR2: proxy.go_online}
        while switch := switches.get(signal.Signals(signal.sigwait(signals))):
            switch()


if __name__ == "__main__":
    main()
