"""Prints what the cashier, the till and the network do, as it happens."""
from __future__ import annotations

import json
import threading
import time
from collections.abc import Callable

from fault_proxy import Answer, Exchange, Fault, Request

from .merchant import money
from .terminal import Style
from .tills import Outcome

LANE = 22  # the width of an arrow with its two ends

ADVICE = {
    "succeeded": (Style.GOOD, "hand over the goods"),
    "failed": (Style.BAD, "take another payment"),
    "queued": (Style.DOUBT, "stored, and never sent"),
    "sending": (Style.DOUBT, "no answer yet"),
    "unknown": (Style.DOUBT, "take no other payment"),
    "review": (Style.DOUBT, "keep the goods"),
}


def is_payment(request: Request) -> bool:
    return request.path == "/payments"


def describe_request(request: Request) -> str:
    if is_payment(request):
        return f"pay, with key {request.headers.get('Idempotency-Key', 'none')[:8]}"
    if request.path.endswith("/void"):
        return f"void {request.path.split('/')[2][:12]}"
    key, _, action = request.path.removeprefix("/intents/").partition("/")
    return f"{action} key {key[:8]}" if action else f"what became of key {key[:8]}?"


def describe_answer(answer: Answer) -> str:
    document = json.loads(answer.body)
    if "response" in document:
        return f"it ran, and the result was: {document['response']['body'].get('status')}"
    if document.get("state") == "absent":
        return "never seen it"
    return str(document.get("state") or f"{answer.status} {document.get('status', '')}")


class Timeline:
    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._started = time.monotonic()
        self._turn = threading.Lock()

    def note(self, who: str, text: str, style: Style = Style.PLAIN) -> None:
        self._line(who, style.paint(text))

    def outcome(self, who: str, outcome: Outcome) -> None:
        style, advice = ADVICE.get(outcome.state, (Style.DOUBT, "wait"))
        if outcome.duplicate and outcome.state == "succeeded":
            advice = "the same sale, not a new one"
        elif outcome.reason == "reversed":
            advice = "the money is given back"
        elif outcome.reason == "partial_approval" and outcome.approved:
            advice = f"only {money(outcome.approved)} is paid"
        reason = f" ({outcome.reason})" if outcome.state in ("failed", "review") else ""
        self._line(who, f"{style.paint(outcome.state.upper() + reason)}: {advice}")

    def request(self, request: Request, fault: Fault) -> None:
        if fault.reaches_server:
            self._line("till ─────────> server", describe_request(request))
        else:
            self._lost("till ────×      server", describe_request(request))

    def answer(self, exchange: Exchange) -> None:
        if exchange.answer is None:
            return
        if exchange.fault is Fault.NONE:
            self._line("till <───────── server", describe_answer(exchange.answer))
        else:
            self._lost("till      ×──── server", describe_answer(exchange.answer))

    def _lost(self, arrow: str, text: str) -> None:
        self._line(Style.BAD.paint(arrow), f"{text}  {Style.BAD.paint('(never arrives)')}")

    def _line(self, lane: str, text: str) -> None:
        with self._turn:
            clock = Style.DIM.paint(f"{time.monotonic() - self._started:7.2f} s")
            self._write(f"{clock}  {lane:{LANE}}  {text}")
