"""Takes payments on a bad network, with tillonce and with a plain retry loop.

Exits 1 if the server's ledger for tillonce, or anything that tillonce told the cashier, is wrong.
"""
from __future__ import annotations

import argparse
import signal
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from fault_proxy import FaultProxy

from . import retry_loop
from .merchant import CURRENCY, DemoError, Ledger, isolate_environment, money, run_merchant
from .report import ledger_errors, print_ledgers
from .scenarios import SCENARIOS, Counter, Scenario
from .terminal import Style, paragraph
from .tills import RetryLoopTill, Till, TillonceTill
from .timeline import Timeline

ROUND_TRIP = 0.15

INTRODUCTION = (
    "A till runs the tillonce command against the reference merchant server. Between them is a "
    f"proxy that adds {ROUND_TRIP * 1000:.0f} ms and loses things on cue. The sockets, processes "
    "and disk writes are real; the card processor is simulated.")
COMPARISON = (
    "The retry loop played the same scripts at the same time, through a proxy of its own, on "
    "another account. It has no key and no store, and tries up to "
    f"{retry_loop.TRIES} times with a {retry_loop.TIMEOUT_SECONDS} s time-out. When it gives up "
    "offline, the cashier presses Pay again. It cannot void a payment whose answer it never saw. "
    "The server normally refuses a request with no key; here --allow-keyless makes it run each "
    "one, as a backend without keys does.")


def play(scenario: Scenario, till: Till, network: FaultProxy, write: Callable[[str], None]) -> None:
    try:
        outcomes = scenario.script(Counter(till, network, scenario.sale, Timeline(write)))
        owed = sum(scenario.sale.owed)
        truth = "succeeded" if owed else "failed"
        for outcome in outcomes:
            if outcome.state != truth:
                raise DemoError(f"the till said {outcome.state}, not {truth}")
            if outcome.charged is not None and outcome.charged != owed:
                raise DemoError(f"the till counts {money(outcome.charged)}, not {money(owed)}")
        till.acknowledge(scenario.sale)
    finally:
        till.switch_off()


def play_all(scenarios: Sequence[Scenario], till: Till, network: FaultProxy) -> list[str]:
    """Plays the scenarios aloud, and returns what went wrong."""
    errors = []
    for number, scenario in enumerate(scenarios, 1):
        sale = scenario.sale
        print(f"\n{Style.BOLD.paint(f'{number}. {scenario.title}')}  "
              + Style.DIM.paint(f"order {sale.order}, {money(sale.amount)} {CURRENCY}"))
        paragraph(scenario.story, indent="   ")
        try:
            play(scenario, till, network, lambda line: print(line, flush=True))
        except DemoError as error:
            paragraph(str(error), Style.BAD, indent="   ")
            errors.append(f"{sale.order}: {error}")
    return errors


def demonstrate(scenarios: Sequence[Scenario], tillonce: Path,
                server: Path) -> tuple[Ledger, Ledger, list[str]]:
    """Returns tillonce's ledger, the retry loop's, and what tillonce got wrong at the counter."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tillonce-demo-")))
        merchant = stack.enter_context(run_merchant(
            server, folder / "server.db", [TillonceTill.account, RetryLoopTill.account]))
        network = stack.enter_context(FaultProxy(merchant.url, rtt=ROUND_TRIP))
        other_network = stack.enter_context(FaultProxy(merchant.url, rtt=ROUND_TRIP))
        till = TillonceTill(network.url, tillonce, folder / "till.store")
        other_till = RetryLoopTill(other_network.url)

        background = ThreadPoolExecutor(1)
        stack.callback(background.shutdown, cancel_futures=True)
        comparisons = [background.submit(play, scenario, other_till, other_network, lambda _: None)
                       for scenario in scenarios]
        errors = play_all(scenarios, till, network)
        for scenario, comparison in zip(scenarios, comparisons):
            try:
                comparison.result()
            except DemoError as error:
                # Said aloud, so that a broken comparison cannot pass for a lost one.
                paragraph(f"The retry loop, in {scenario.name}: {error}", Style.DOUBT)
        ledger, other_ledger = merchant.ledger(till.account), merchant.ledger(other_till.account)
    return ledger, other_ledger, errors


def parse_arguments() -> argparse.Namespace:
    by_name = {scenario.name: scenario for scenario in SCENARIOS}
    parser = argparse.ArgumentParser(prog="examples/demo", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENARIO",
                        help=f"play only these: {', '.join(by_name)}")
    parser.add_argument("--tillonce", type=Path, default="build/bin/tillonce", metavar="PROGRAM",
                        help="default: %(default)s")
    parser.add_argument("--server", type=Path, default="build/bin/tillonce-server",
                        metavar="PROGRAM", help="default: %(default)s")
    options = parser.parse_args()
    for name in options.names:
        if name not in by_name:
            parser.error(f"there is no scenario named {name!r}; choose from {', '.join(by_name)}")
    options.scenarios = [by_name[name] for name in dict.fromkeys(options.names or by_name)]
    return options


def main() -> int:
    options = parse_arguments()
    isolate_environment()
    print(Style.BOLD.paint("tillonce: charged exactly once on a bad network\n"))
    paragraph(INTRODUCTION)
    ledger, other_ledger, errors = demonstrate(options.scenarios, options.tillonce, options.server)
    errors += ledger_errors(ledger, options.scenarios)

    print(Style.BOLD.paint("\nWhat the server charged, from its own ledger\n"))
    print_ledgers({"tillonce": ledger, "A plain retry loop": other_ledger}, options.scenarios)
    print()
    paragraph(COMPARISON, Style.DIM)
    print()
    if errors:
        print(Style.BAD.paint("\n  ".join(["tillonce was WRONG:", *errors])))
        return 1
    wrong = len(ledger_errors(other_ledger, options.scenarios))
    paragraph(f"tillonce charged every customer exactly what was owed. The retry loop got {wrong} "
              f"of {len(options.scenarios)} wrong.", Style.GOOD)
    return 0


if __name__ == "__main__":
    # Unwinding stops the server and removes the temporary folder.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
    except (DemoError, OSError) as problem:
        sys.exit(f"examples/demo: {problem}")
