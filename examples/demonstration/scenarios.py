"""The nine sales. Each is one script, played once with each till."""
from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass

from fault_proxy import Exchange, Fault, FaultProxy, Plan, Request, scripted

from .merchant import PATIENCE, DemoError, Sale
from .terminal import Style
from .tills import Outcome, Run, Till
from .timeline import Timeline, is_payment


class Counter:
    """A shop counter during one sale: a cashier, a till and its network."""

    def __init__(self, till: Till, network: FaultProxy, sale: Sale, timeline: Timeline) -> None:
        self.till, self.network, self.sale, self.timeline = till, network, sale, timeline
        self.plan: Plan = scripted()
        self.payment_left = threading.Event()
        self.payment_ran = threading.Event()
        network.plan, network.observer = self._on_request, self._on_exchange

    def press_pay(self, how: str = "presses Pay", wait: float = PATIENCE / 2) -> Run:
        self.timeline.note("cashier", how)
        return self.till.pay(self.sale, wait)

    def read_screen(self, run: Run) -> Outcome:
        return self.show(run.outcome())

    def show(self, outcome: Outcome) -> Outcome:
        self.timeline.outcome("till says", outcome)
        return outcome

    def _on_request(self, request: Request) -> Fault:
        fault = self.plan(request)
        self.timeline.request(request, fault)
        if is_payment(request):
            self.payment_left.set()
        return fault

    def _on_exchange(self, exchange: Exchange) -> None:
        self.timeline.answer(exchange)
        if is_payment(exchange.request) and exchange.answer:
            self.payment_ran.set()


def await_payment(event: threading.Event) -> None:
    if not event.wait(PATIENCE):
        raise DemoError("the till never sent the payment")


# A script returns every outcome that the till gave as its last word.
Script = Callable[[Counter], list[Outcome]]


def one_tap(fault: Fault = Fault.NONE) -> Script:
    def script(counter: Counter) -> list[Outcome]:
        counter.plan = scripted([fault], only=is_payment)
        return [counter.read_screen(counter.press_pay())]

    return script


def double_tap(counter: Counter) -> list[Outcome]:
    first = counter.press_pay()
    await_payment(counter.payment_left)
    second = counter.press_pay("presses Pay again")
    return [counter.read_screen(first), counter.read_screen(second)]


def kill_mid_payment(counter: Counter) -> list[Outcome]:
    # No answer gets through, so the kill cannot come too late, however busy the machine is.
    counter.plan = lambda _: Fault.SWALLOW_ANSWER
    doomed = counter.press_pay()
    await_payment(counter.payment_ran)
    doomed.kill()
    counter.timeline.note("till", "is killed (SIGKILL) and starts again", Style.BAD)
    counter.plan = scripted()
    if remembered := counter.till.recall(counter.sale):
        counter.timeline.outcome("its store says", remembered)
    return [counter.read_screen(counter.press_pay("has no receipt, and presses Pay again"))]


def offline_sale(counter: Counter) -> list[Outcome]:
    counter.network.go_offline()
    try:
        counter.timeline.note("network", "goes down", Style.BAD)
        meanwhile = counter.read_screen(counter.press_pay(wait=1))
    finally:
        counter.network.go_online()
    if meanwhile.state in ("succeeded", "failed"):
        raise DemoError(f"the till said {meanwhile.state} with no network")
    counter.timeline.note("network", "is back, and the till resumes its queue", Style.GOOD)
    return [counter.read_screen(counter.till.resume(counter.sale))]


def partial_approval(counter: Counter) -> list[Outcome]:
    first = counter.read_screen(counter.press_pay())
    if first.state != "review":
        raise DemoError(f"the till said {first.state} of a card that paid only a part")
    counter.timeline.note("cashier", "takes the rest in cash, and says so")
    return [counter.show(counter.till.accept_part(counter.sale))]


def walk_away(counter: Counter) -> list[Outcome]:
    counter.plan = lambda _: Fault.SWALLOW_ANSWER
    waiting = counter.press_pay()
    await_payment(counter.payment_ran)
    counter.timeline.note("customer", "will not wait, and leaves", Style.BAD)
    waiting.stop_waiting()
    meanwhile = counter.read_screen(waiting)
    if meanwhile.state not in ("sending", "unknown"):
        raise DemoError(f"the till said {meanwhile.state} with no answer")
    counter.plan = scripted()
    counter.timeline.note("cashier", "presses Cancel")
    return [counter.show(counter.till.cancel(counter.sale))]


@dataclass(frozen=True)
class Scenario:
    name: str
    story: str
    sale: Sale
    script: Script

    @property
    def title(self) -> str:
        return self.name.replace("-", " ", 1).capitalize()


SCENARIOS = (
    Scenario("clean-sale", "The till stores a new key on disk, and only then sends.",
             Sale("till-1/101", 1250), one_tap()),
    Scenario("double-tap", "Two presses are two processes. The order number joins them.",
             Sale("till-1/102", 4800), double_tap),
    Scenario("lost-request", "Silence. The till asks first, then resends under the same key.",
             Sale("till-1/103", 725), one_tap(Fault.SWALLOW_REQUEST)),
    Scenario("lost-answer", "The same silence, but this time the card was charged.",
             Sale("till-1/104", 15900), one_tap(Fault.SWALLOW_ANSWER)),
    Scenario("kill-mid-payment", "The card is charged, and the till dies before it hears so.",
             Sale("till-1/105", 6450), kill_mid_payment),
    Scenario("offline-sale", "With no network, the sale waits on disk.",
             Sale("till-1/106", 2300), offline_sale),
    Scenario("decline", "A sale fails only on evidence, such as the server's own no.",
             Sale("till-1/107", 9900, bad_card=True), one_tap()),
    Scenario("partial-approval", "The card covers only 50.00, and the till compares the amounts.",
             Sale("till-1/108", 8000, card_limit=5000), partial_approval),
    Scenario("customer-leaves", "The answer is lost and the customer goes, so the charge is undone.",
             Sale("till-1/109", 3600, abandoned=True), walk_away),
)
