"""Sells from the emulated kiosk through dropped calls and power cuts, then audits the ledger."""
from __future__ import annotations

import argparse
import random
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

from certificates import Authority

from .machine import KioskError, Machine
from .merchant import provision, serve
from .modem import Modem
from .trading import Trading, bad_line

BUILDS = Path(__file__).resolve().parents[3] / "build-firmware"


def options_read() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="examples/kiosk/run", description=__doc__)
    parser.add_argument("--sales", type=int, default=8)
    parser.add_argument("--kills", type=int, default=3, help="at least this many power cuts")
    parser.add_argument("--seed", type=int, default=1, help="for faults; timing still varies")
    parser.add_argument("--quiet", action="store_true", help="do not show the kiosk's panel")
    parser.add_argument("--firmware", type=Path, default=BUILDS / "kiosk/bin/kiosk.elf")
    options = parser.parse_args()
    if options.sales < 1 or options.kills < 0:
        parser.error("--sales must be at least 1, and --kills at least 0")
    return options


def panel_show(words: list[str]) -> None:
    if words == ["READY"]:
        print("\n--- power on")
    if words[0] != "REPORT":
        print(*words, flush=True)


def day_play(trading: Trading, sales: int, kills: int) -> None:
    cuts = Counter(trading.chance.choices(range(sales), k=kills))
    try:
        trading.open()
        trading.machine.until("READY")
        for number in range(sales):
            trading.sell(f"K1-{number + 1}", cuts[number])
        trading.close()
    finally:
        trading.machine.power_off()


def main(options: argparse.Namespace, folder: Path) -> None:
    authority = Authority(folder / "authority")
    with serve(BUILDS / "host/bin/tillonce-server", authority, folder / "shop.db") as merchant:
        line_chance = random.Random(f"line {options.seed}")
        modem = Modem(merchant.port, lambda: bad_line(line_chance))
        machine = Machine(options.firmware.resolve(), folder / "kiosk", modem)
        provision(machine.folder, authority)
        if not options.quiet:
            machine.watch = panel_show
        trading = Trading(machine, random.Random(options.seed))
        day_play(trading, options.sales, options.kills)
        ledger = merchant.ledger()
    kinds = Counter(entry["kind"] for entry in ledger)
    print(f"""
Orders {len(trading.prices)}, calls {modem.calls}, of them dropped or refused {modem.drops}
Power cuts {trading.kills}, of them seen to have torn a write {len(trading.torn_boots)}
Charges {kinds["payment"]}, of them paid anew after a certain failure {trading.paid_again}
Motor runs {sum(trading.motor_runs.values())}, jams {len(trading.jammed)}, refunds {kinds["refund"]}
Peak bytes of the whole stack {trading.peaks["stack"]}, of the TLS pool {trading.peaks["pool"]}""")
    if faults := trading.audit(ledger):
        raise KioskError("\n  ".join(["the audit failed:", *faults]))
    print("Each order was charged once, and vended once or refunded.")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            main(options_read(), Path(scratch))
    except KioskError as error:
        sys.exit(f"kiosk: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
