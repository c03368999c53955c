"""Two servers that this project did not write, behind a lossy proxy. They count the charges.

tests/run providers installs them, and names their folder in NODE_PATH.
"""

import json
import subprocess
import urllib.request
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fault_proxy import Fault, FaultProxy, seeded
from till import COMMAND, Running, TillTest

ORDERS = [f"order-{number}" for number in range(100)]
FAULT_RATE = 0.3
TILLS = 25
STRIPE_KEY = "sk_test_tillonce"
NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def stripe_body(order, source="tok_visa"):
    return f"amount=1250&currency=usd&source={source}&description={order}"


def express_body(order):
    return json.dumps({"order": order, "amount": 1250})


class PeerTest(TillTest):
    def serve(self, name):
        peer = subprocess.Popen(
            ["node", Path(__file__).parent / "peers/serve.cjs", name],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
        )
        self.addCleanup(peer.communicate)
        self.url = peer.stdout.readline().strip()
        self.assertTrue(self.url, f"{name} did not start")

    def fetch(self, path):
        headers = {"Authorization": f"Bearer {STRIPE_KEY}"}
        with NO_PROXY.open(urllib.request.Request(self.url + path, headers=headers)) as answer:
            return json.load(answer)

    def pay(self, url, order, *words):
        """Taps again for as long as the outcome is open, as a cashier would."""
        while True:
            result = self.tillonce(
                "submit", "--store", self.folder / order, "--store-size", "256K", "--url", url,
                "--ref", order, *words, token=STRIPE_KEY,
            )
            if result.code != 11:
                return result.rows[0]

    def pay_all(self, label, bodies, *words):
        seen = []
        with FaultProxy(self.url, seeded(FAULT_RATE, seed=1), observer=seen.append) as proxy:
            with ThreadPoolExecutor(TILLS) as pool:
                rows = list(pool.map(
                    lambda order: self.pay(proxy.url, order, "--data", bodies[order], *words), bodies
                ))
        faults = [exchange.fault for exchange in seen if exchange.fault is not Fault.NONE]
        hidden = sum(fault.reaches_server for fault in faults)
        print(f"{label}: {len(bodies)} orders, {len(seen)} requests, {len(faults)} faults, "
              f"{hidden} of them after the server had answered", flush=True)
        self.assertGreater(hidden, 0)
        return {row["ref"]: row["state"] for row in rows}

    def check_server(self, *words):
        line = [COMMAND, "check-server", "--url", self.url, "--confirm-sandbox", "--json", *words]
        result = Running(line, token=STRIPE_KEY, cwd=self.folder).finish()
        self.assertEqual(result.code, 0, result)
        return result.rows[-1]


class StripeMock(PeerTest):
    WORDS = ("--profile", "stripe", "--path", "/v1/charges")

    def setUp(self):
        super().setUp()
        self.serve("stripe")

    def charges(self):
        page = {"has_more": True, "data": []}
        while page["has_more"]:
            after = f"&starting_after={page['data'][-1]['id']}" if page["data"] else ""
            page = self.fetch(f"/v1/charges?limit=100{after}")
            yield from page["data"]

    def test_every_order_is_paid_once(self):
        declined = [f"declined-{number}" for number in range(20)]
        bodies = {order: stripe_body(order) for order in ORDERS}
        bodies |= {order: stripe_body(order, "tok_chargeDeclined") for order in declined}
        states = self.pay_all("stripe-stateful-mock, stripe", bodies, *self.WORDS)
        self.assertEqual(
            states, dict.fromkeys(ORDERS, "succeeded") | dict.fromkeys(declined, "failed")
        )
        paid = Counter(charge["description"] for charge in self.charges() if charge["paid"])
        self.assertEqual(paid, Counter(ORDERS))

    def test_a_hold_is_captured_and_refunded(self):
        def step(ref, body, *words):
            return self.submit("--url", self.url, *self.WORDS, *words, ref=ref, body=body,
                               token=STRIPE_KEY)

        self.expect(step("hold", stripe_body("hold") + "&capture=false"), "succeeded", "authorized")
        capture = ("--parent", "hold", "--kind", "capture", "--path", "/v1/charges/{parent}/capture")
        self.expect(step("capture", "amount=1250", *capture), "succeeded", "completed")
        refund = ("--parent", "hold", "--kind", "refund", "--path", "/v1/refunds")
        self.expect(step("refund", "charge={parent}&amount=250", *refund), "succeeded")
        [charge] = self.charges()
        self.assertEqual((charge["captured"], charge["amount_refunded"]), (True, 250))

    def test_a_stored_500_goes_to_review(self):
        result = self.submit("--url", self.url, *self.WORDS, body=stripe_body("o", "tok_500"),
                             token=STRIPE_KEY)
        self.expect(result, "review", "server_error")

    def test_check_server_counts_as_the_server_does(self):
        summary = self.check_server(*self.WORDS, "--data", stripe_body("{trial}"))
        self.assertEqual(summary["operations"], len(list(self.charges())))


class ExpressIdempotency(PeerTest):
    def setUp(self):
        super().setUp()
        self.serve("express")

    def expect_paid_once(self, label, profile):
        before = len(self.fetch("/charges"))
        bodies = {order: express_body(order) for order in ORDERS}
        states = self.pay_all(f"express-idempotency, {label}", bodies, "--profile", profile)
        self.assertEqual(states, dict.fromkeys(ORDERS, "succeeded"))
        self.assertEqual(Counter(self.fetch("/charges")[before:]), Counter(ORDERS))

    def test_by_default_no_order_is_paid_twice_or_called_wrongly(self):
        states = self.pay_all("express-idempotency, generic", {order: express_body(order) for order in ORDERS})
        paid = Counter(self.fetch("/charges"))
        print(f"express-idempotency, generic: {dict(Counter(states.values()))}", flush=True)
        self.assertEqual((set(states.values()), set(paid.values())), ({"succeeded", "review"}, {1}))
        self.assertTrue(all(order in paid for order in ORDERS if states[order] == "succeeded"))

    def test_every_order_is_paid_once_with_atomic(self):
        self.expect_paid_once("atomic", "atomic")

    def test_every_order_is_paid_once_with_the_profile_from_check_server(self):
        summary = self.check_server("--data", express_body("{trial}"))
        self.assertEqual(summary["operations"], len(self.fetch("/charges")))
        self.assertIsNone(summary["profile"]["lookup"])
        self.expect_paid_once("as check-server writes it", self.folder / summary["file"])
