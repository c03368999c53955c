"""The two tills. Every press of Pay is a process of its own, so that it can really be killed."""
from __future__ import annotations

import json
import os
import subprocess
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from .merchant import PATIENCE, DemoError, Sale


@dataclass(frozen=True)
class Outcome:
    state: str
    reason: str = ""
    duplicate: bool = False
    charged: int | None = None  # by the till's own books, if it keeps any
    approved: int | None = None


class Run:
    """A till's process at work on one sale."""

    def __init__(self, command: list[str], sale: Sale, **environment: str) -> None:
        self.sale = sale
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        text=True, env=os.environ | environment)

    def kill(self) -> None:
        if self.process.returncode is None:
            self.process.kill()
            self.process.communicate()

    def stop_waiting(self) -> None:
        self.process.terminate()

    def finish(self) -> str:
        """Waits for the process, and returns its output."""
        try:
            output, errors = self.process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            raise DemoError(f"the till was still busy after {PATIENCE} s") from None
        # 10, 11 and 12 are outcomes: failed, not settled yet and review.
        if self.process.returncode not in (0, 10, 11, 12):
            raise DemoError(f"the till exited with {self.process.returncode}: {errors.strip()}")
        return output

    def outcome(self) -> Outcome:
        for line in self.finish().splitlines():
            said = json.loads(line)
            if said.get("ref", self.sale.order) == self.sale.order:
                return Outcome(said["state"], said.get("reason") or "", bool(said.get("duplicate")),
                               said.get("balance", {}).get("net"), said.get("approved_amount"))
        raise DemoError(f"the till knows nothing of {self.sale.order}")


class Till(ABC):
    account: str

    def __init__(self, url: str) -> None:
        self.url = url
        self._runs: list[Run] = []

    @abstractmethod
    def pay(self, sale: Sale, wait: float = PATIENCE / 2) -> Run:
        """The cashier presses Pay, and is willing to wait for so many seconds."""

    def resume(self, sale: Sale) -> Run:
        """Carries on with a sale. Where the till has no queue, the cashier presses Pay again."""
        return self.pay(sale)

    def recall(self, sale: Sale) -> Outcome | None:
        """What the till remembers of a sale, without the network."""
        return None

    def cancel(self, sale: Sale) -> Outcome:
        """The customer has left. A till with no key can only clear its screen."""
        return Outcome("failed")

    def accept_part(self, sale: Sale) -> Outcome:
        """The cashier keeps what the card paid, and has the rest in cash."""
        return Outcome("succeeded")

    def acknowledge(self, sale: Sale) -> None:
        """The receipt is printed."""

    def switch_off(self) -> None:
        for run in self._runs:
            run.kill()

    def _start(self, command: list[str], sale: Sale, **environment: str) -> Run:
        self._runs.append(Run(command, sale, **environment))
        return self._runs[-1]


class TillonceTill(Till):
    account = "tillonce"

    def __init__(self, url: str, program: Path, store: Path) -> None:
        super().__init__(url)
        self.program, self.store = program, store

    def pay(self, sale: Sale, wait: float = PATIENCE / 2) -> Run:
        return self._verb(sale, "submit", "--url", self.url, "--ref", sale.order,
                          "--data", sale.body, "--wait", str(wait))

    def resume(self, sale: Sale) -> Run:
        return self._verb(sale, "resume", "--url", self.url, "--wait", str(PATIENCE / 2))

    def recall(self, sale: Sale) -> Outcome | None:
        return self._verb(sale, "list").outcome()

    def cancel(self, sale: Sale) -> Outcome:
        return self._verb(sale, "cancel", "--url", self.url, "--ref", sale.order, "--reverse-path",
                          "/payments/{parent}/void", "--wait", str(PATIENCE / 2)).outcome()

    def accept_part(self, sale: Sale) -> Outcome:
        return self._verb(sale, "resolve", "--ref", sale.order, "--as", "succeeded",
                          "--note", "the rest in cash").outcome()

    def acknowledge(self, sale: Sale) -> None:
        self._verb(sale, "ack", "--ref", sale.order).finish()

    def _verb(self, sale: Sale, *arguments: str) -> Run:
        command = [str(self.program), *arguments, "--store", str(self.store), "--json"]
        return self._start(command, sale, TILLONCE_TOKEN=self.account)


class RetryLoopTill(Till):
    account = "retry-loop"

    def pay(self, sale: Sale, wait: float = PATIENCE / 2) -> Run:
        script = Path(__file__).with_name("retry_loop.py")
        return self._start([sys.executable, str(script), self.url, sale.body], sale,
                           TILL_TOKEN=self.account)
