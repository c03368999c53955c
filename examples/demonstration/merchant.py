"""The reference server, and the sales and ledgers that it deals in."""
from __future__ import annotations

import json
import os
import subprocess
import urllib.request
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PATIENCE = 60  # seconds; used up only when something is broken
CURRENCY = "SAR"


class DemoError(Exception):
    """Something did not happen as it must."""


def isolate_environment() -> None:
    """Keeps the user's own tokens, stores and web proxy out of the demo."""
    for name in list(os.environ):
        if name.startswith("TILLONCE_") or name.lower().endswith("_proxy"):
            del os.environ[name]


@dataclass(frozen=True)
class Sale:
    order: str
    amount: int  # in minor units
    bad_card: bool = False
    card_limit: int | None = None  # all that the card will approve
    abandoned: bool = False

    @property
    def body(self) -> str:
        fields: dict[str, object] = {"order": self.order, "amount": self.amount, "currency": CURRENCY}
        if self.bad_card:
            fields["simulate"] = {"decline": True}
        elif self.card_limit:
            fields["simulate"] = {"approved_amount": self.card_limit}
        return json.dumps(fields)

    @property
    def owed(self) -> list[int]:
        """The amounts that a right ledger has for this sale."""
        if self.bad_card:
            return []
        charge = self.card_limit or self.amount
        return [charge, -charge] if self.abandoned else [charge]


def money(amount: int) -> str:
    return f"{amount / 100:.2f}"


# The amounts charged, by order. What was given back is negative.
Ledger = dict[str, list[int]]


@dataclass(frozen=True)
class Merchant:
    url: str

    def ledger(self, account: str) -> Ledger:
        """Read straight from the server: no till and no proxy has a say in it."""
        request = urllib.request.Request(f"{self.url}/ledger",
                                         headers={"Authorization": f"Bearer {account}"})
        with urllib.request.urlopen(request, timeout=PATIENCE) as answer:
            entries = json.load(answer)["entries"]
        ledger: Ledger = {}
        orders = {entry["id"]: str(entry.get("order")) for entry in entries}
        for entry in entries:
            amount = -entry["amount"] if entry["kind"] in ("void", "refund") else entry["amount"]
            ledger.setdefault(orders[entry.get("payment", entry["id"])], []).append(amount)
        return ledger


@contextmanager
def run_merchant(program: Path, store: Path, accounts: Iterable[str]) -> Iterator[Merchant]:
    """Each account's name is also its token."""
    command = [str(program), "--port", "0", "--store", str(store), "--allow-keyless"]
    command += [f"--token={account}={account}" for account in accounts]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as server:
        try:
            url = server.stdout.readline().strip() if server.stdout else ""
            if not url:
                raise DemoError(f"the server did not start: {server.communicate()[1].strip()}")
            yield Merchant(url)
        finally:
            server.terminate()
