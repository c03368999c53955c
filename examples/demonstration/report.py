"""Judges and prints the server's ledgers."""
from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from .merchant import CURRENCY, Ledger, money
from .scenarios import Scenario
from .terminal import WIDTH, Style


def charges(amounts: Sequence[int]) -> str:
    return " + ".join(map(money, amounts)).replace("+ -", "- ") or "nothing"


def ledger_errors(ledger: Ledger, scenarios: Sequence[Scenario]) -> list[str]:
    """An order that nobody made is owed nothing."""
    owed = {scenario.sale.order: scenario.sale.owed for scenario in scenarios}
    return [f"{order}: charged {charges(ledger.get(order, []))}, owed {charges(owed.get(order, []))}"
            for order in owed | ledger if ledger.get(order, []) != owed.get(order, [])]


def print_ledgers(ledgers: dict[str, Ledger], scenarios: Sequence[Scenario]) -> None:
    def row(title: str, owed: str, cells: Sequence[str]) -> str:
        return f"  {title:18}{owed:>8}    {'  '.join(cells)}".rstrip()

    def cell(charged: Sequence[int], owed: Sequence[int]) -> str:
        style, mark = (Style.GOOD, "ok") if charged == owed else (Style.BAD, "WRONG")
        return style.paint(f"{mark:6}{charges(charged):17}")

    rule = Style.DIM.paint("  " + "─" * (WIDTH - 2))
    print(Style.BOLD.paint(row(f"In {CURRENCY}", "Owed", [f"{name:23}" for name in ledgers])))
    print(rule)
    for scenario in scenarios:
        sale = scenario.sale
        owed = sum(sale.owed)
        print(row(scenario.title, money(owed) if owed else "nothing",
                  [cell(ledger.get(sale.order, []), sale.owed) for ledger in ledgers.values()]))
    print(rule)
    total = sum(sum(scenario.sale.owed) for scenario in scenarios)
    taken = [sum(chain.from_iterable(ledger.values())) for ledger in ledgers.values()]
    print(row("Total", money(total), [cell([amount], [total]) for amount in taken]))
