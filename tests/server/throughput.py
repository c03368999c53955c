"""Requests per second and p99 on each store, beside the same work without keys."""
import statistics
import subprocess
import tempfile
from pathlib import Path

from merchant import Server
from services import eventually, new_store

CONNECTIONS, SECONDS, ROUNDS = 16, 3, 3
REPLAYED_KEYS = 100  # as in payments.lua
STORES = {"sqlite": "SQLite", "postgres": "PostgreSQL", "redis": "Redis and PostgreSQL"}
MODES = {"none": "No key", "new": "New key", "replayed": "Replay"}


def load(server, mode, seconds, connections):
    script = Path(__file__).with_name("payments.lua")
    output = subprocess.check_output(
        ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", str(script),
         server.url, "--", mode], text=True,
    )
    return [int(float(word)) for word in output.splitlines()[-1].split()]


def measure(kind, mode, folder):
    server = Server(new_store(kind, folder), "--allow-keyless")
    try:
        if mode == "replayed":
            eventually(lambda: load(server, mode, 1, 1) and len(server.ledger()) == REPLAYED_KEYS)
        requests, micros, p99, refused, broken = load(server, mode, SECONDS, CONNECTIONS)
        charges = len(server.ledger())
    finally:
        server.stop()
    # wrk does not count the requests that are under way when it stops.
    expected = [REPLAYED_KEYS] if mode == "replayed" else range(requests, requests + CONNECTIONS + 1)
    # Two replays that meet on a key which Redis has yet to learn give one a 409.
    assert charges in expected and not broken and refused <= requests // 1000 * (mode == "replayed"), (
        f"{kind}, {mode}: {requests} requests, {charges} charges, {refused + broken} errors"
    )
    return requests * 1e6 / micros, p99 / 1000


def main():
    print(f"Median of {ROUNDS} runs of {SECONDS} s, {CONNECTIONS} connections\n")
    print("| Store |", " | ".join(f"{title}: requests/s | p99" for title in MODES.values()), "|")
    print("|---" * (1 + 2 * len(MODES)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for kind, title in STORES.items():
            # Modes take turns, so that a busy spell on the machine falls on all of them.
            rounds = [[measure(kind, mode, Path(folder)) for mode in MODES] for _ in range(ROUNDS)]
            cells = [
                "{:,.0f} | {:.1f} ms".format(*map(statistics.median, zip(*runs)))
                for runs in zip(*rounds)
            ]
            print(f"| {title} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
