"""The parts that time this machine: the disk, the command, and each call as a store fills."""

import os
from pathlib import Path
from statistics import median

from common import curl, remove_store, rows_of, scratch, seconds, submit, tillonce
from gateway import Gateway

COMMAND_RUNS = 150
# Intents, bytes of each body, MiB of the store, and whether it is sealed.
STORES = [(10, 275, 16, False), (1000, 275, 16, False), (10000, 275, 16, False),
          (1000, 275, 4, False), (1000, 275, 4, True), (10, 100, 4, False), (10, 4096, 4, False),
          (10, 65536, 4, False), (10, 65536, 4, True)]


def disk(report):
    with scratch() as folder:
        rows = rows_of("disk", folder=folder)
    single, batch = ({row["store"]: row for row in rows if row["batch"] == size} for size in (1, 32))
    names = {"raw": "pwrite and fdatasync, prewritten file", "sqlite-1k": "SQLite, 1 KiB pages",
             "sqlite-4k": "SQLite, 4 KiB pages", "tillonce": "tillonce"}
    report.table(
        ["Store", "Submit p50, µs", "p99", "32 submits p50, µs", "p99", "32 whole checkouts p50, µs"],
        [[name, *(f"{runs[store][figure]:.0f}" for runs in (single, batch) for figure in ("p50", "p99")),
          f"{batch[store]['whole']:.0f}"] for store, name in names.items()])
    report.at_most("A durable submit against a raw write and sync",
                   single["tillonce"]["p50"] / single["raw"]["p50"], 1.15, "{:.2f}x")
    sqlite = min(batch[store]["p50"] for store in ("sqlite-1k", "sqlite-4k"))
    report.at_least("Intents a second at 32 a sync, against the faster SQLite",
                    sqlite / batch["tillonce"]["p50"], 2, "{:.2f}x")


def command(report):
    with scratch() as folder, Gateway() as gateway:
        url = gateway.url

        def submit_anew(order):
            submit(f"{folder}/{order}", url, order, "--ack")

        clients = {
            "curl": lambda order: curl(url, order),
            "tillonce submit --ack": lambda order: submit(f"{folder}/kept", url, order, "--ack"),
            "the same on a store that has gone round": lambda order: submit(
                f"{folder}/used", url, order, "--ack"),
            "the same, making its store": submit_anew,
        }
        rows_of("scale", url, 2500, 275, 4, folder=folder)
        for path in list(Path(folder).glob("store*")):
            path.rename(path.with_name(path.name.replace("store", "used")))
        times = {name: [] for name in clients}
        for order in range(COMMAND_RUNS):
            for name, client in clients.items():
                times[name].append(seconds(client, order))
            remove_store(f"{folder}/{order}")
        assert len(gateway.charges) == COMMAND_RUNS * len(clients)
    typical = {name: median(values) for name, values in times.items()}
    report.table(["Process", "p50, ms", "Against curl"],
                 [[name, f"{1000 * value:.1f}", f"{value / typical['curl']:.2f}x"]
                  for name, value in typical.items()])
    report.at_most("One clean checkout by the command, against curl",
                   typical["tillonce submit --ack"] / typical["curl"], 1.3, "{:.2f}x")


def time_command(store, url, key):
    def verb(name, *options, expect=0):
        return seconds(tillonce, name, store, *key, *options, expect=expect)

    def queue(order):
        return verb("submit", "--url", url, "--ref", order, "--data", "{}", "--wait", 0, expect=11)

    return [median(map(queue, range(3))), median(verb("list") for _ in range(3)),
            verb("resume", "--url", url, "--wait", 240),
            median(verb("ack", order) for order in range(3)), verb("compact")]


def scale(report):
    calls, verbs = {}, {}
    for store in STORES:
        count, body, size, sealed = store
        with scratch() as folder, Gateway() as gateway:
            key = Path(folder, "key")
            key.write_text(os.urandom(32).hex())
            [calls[store]] = rows_of("scale", gateway.url, count, body, size, *[key] * sealed,
                                     folder=folder)
            verbs[store] = time_command(f"{folder}/filled", gateway.url, ["--seal-key", key] * sealed)
            assert len(gateway.charges) == count + 3

    def label(store):
        count, body, size, sealed = store
        return f"{count:,} of {body:,} B in {size} MiB{', sealed' * sealed}"

    quick, slow = ("submit", "duplicate", "acknowledge"), ("open", "list", "drain", "compact")
    report.table(
        ["C API: intents", *(f"{name}, µs" for name in quick), *(f"{name}, ms" for name in slow),
         "heap, KiB"],
        [[label(store), *(f"{row[name]:.0f}" for name in quick),
          *(f"{row[name] / 1000:.2f}" for name in slow), row["heap"] // 1024]
         for store, row in calls.items()])
    report.table(["Command, ms: intents", "submit --wait 0", "list", "resume", "ack", "compact"],
                 [[label(store), *(f"{1000 * value:.0f}" for value in row)]
                  for store, row in verbs.items()])
    some, many, ordinary = (calls[store] for store in STORES[1:4])
    for name in ("submit", "duplicate"):
        report.at_most(f"A {name} among 10,000 intents, against among 1,000", many[name] / some[name],
                       1.5, "{:.2f}x")
    for name in ("open", "drain"):
        report.at_most(f"Time for each intent to {name} 10,000, against 1,000",
                       many[name] / some[name] / 10, 1.5, "{:.2f}x")
    report.at_most("Wakes of an idle client in 2 s", max(row["wakes"] for row in calls.values()), 0, "{}")
    report.at_most("Heap with 1,000 intents, without libcurl", ordinary["heap"] / 1024, 2048, "{:.0f} KiB")
