"""The fault proxy, in front of the real server: other tests are only as good as its faults."""
import contextlib
import http.client
import json
import queue
import select
import signal
import subprocess
import sys
import unittest
from collections import Counter
from urllib.parse import urlsplit

import fault_proxy
from fault_proxy import ALL_FAULTS, Fault, FaultProxy, loopback_address, scripted, seeded
from merchant import PATIENCE, Answer, Client, ServerTest, at_once, eventually, new_key

SALE = {"amount": 1250}


def is_refused(client):
    with contextlib.closing(client.connect()) as connection:
        try:
            connection.connect()
        except ConnectionError:
            return True
    return False


class ThroughTheProxy(ServerTest):
    def setUp(self):
        super().setUp()
        self.server = self.start()
        self.seen = queue.Queue()
        self.proxy = self.enterContext(FaultProxy(self.server.url, observer=self.seen.put))
        self.client = Client(self.proxy.url)

    def send_into(self, fault):
        """Returns the key and the connection, once the proxy has dealt with the request."""
        self.proxy.plan = scripted([fault])
        key = new_key()
        connection = self.client.send("POST", "/payments", SALE, key)
        self.addCleanup(connection.close)
        exchange = self.seen.get(timeout=PATIENCE)
        self.assertEqual((exchange.fault, exchange.request.headers["Idempotency-Key"]), (fault, key))
        self.assertEqual(exchange.answer is not None, fault.reaches_server)
        return key, connection

    def test_a_lost_request_is_reset_and_not_charged(self):
        _, connection = self.send_into(Fault.LOSE_REQUEST)
        self.assertRaises(ConnectionResetError, Answer.read, connection)
        self.assert_charged(self.server)

    def test_a_lost_answer_is_reset_and_charged(self):
        key, connection = self.send_into(Fault.LOSE_ANSWER)
        self.assertRaises(ConnectionResetError, Answer.read, connection)
        self.assert_charged(self.server, key)

    def test_swallowing_is_silent_and_blocks_nobody_else(self):
        _, unsent = self.send_into(Fault.SWALLOW_REQUEST)
        key, unanswered = self.send_into(Fault.SWALLOW_ANSWER)
        self.assert_charged(self.client, key)
        self.assertEqual(select.select([unsent.sock, unanswered.sock], [], [], 0.2)[0], [])

    def test_a_truncated_answer_is_short_and_charged(self):
        key, connection = self.send_into(Fault.TRUNCATE_ANSWER)
        self.assertRaises(http.client.IncompleteRead, Answer.read, connection)
        self.assert_charged(self.server, key)

    def test_a_503_is_not_charged(self):
        _, connection = self.send_into(Fault.UNAVAILABLE)
        self.assertEqual(Answer.read(connection).status, 503)
        self.assert_charged(self.server)

    def test_offline_drops_and_refuses_until_online(self):
        _, connection = self.send_into(Fault.SWALLOW_REQUEST)
        self.proxy.go_offline()
        self.assertRaises(ConnectionError, Answer.read, connection)
        self.assertRaises(ConnectionRefusedError, self.client.pay, new_key())
        self.proxy.go_online()
        self.assertEqual(self.client.pay(new_key()).status, 201)

    def test_a_connection_outlives_a_server_restart(self):
        key, connection = self.send_into(Fault.NONE)
        first, kept = Answer.read(connection), connection.sock
        self.server.kill()
        self.assertEqual(self.client.pay(new_key()).status, 502)
        self.start(port=urlsplit(self.server.url).port)
        again = Answer.read(self.client.send("POST", "/payments", SALE, key, connection=connection))
        self.assertEqual((again.raw, again.replayed, connection.sock), (first.raw, True, kept))

    def test_a_long_poll_is_carried(self):
        key = new_key()
        self.begin_payment(self.server, key, work_ms=1000)
        self.assertEqual(self.client.look_up(key, wait=30).body["state"], "completed")

    def test_a_thousand_payments_reach_the_server_as_the_observer_says(self):
        noisy = [fault for fault in ALL_FAULTS if not fault.name.startswith("SWALLOW")]
        self.proxy.plan = seeded(0.3, seed=7, kinds=noisy)

        def pay_many(_):
            for _ in range(50):
                with contextlib.suppress(ConnectionError, http.client.IncompleteRead):
                    self.client.pay(new_key())

        at_once(20, pay_many)
        exchanges = list(self.seen.queue)
        self.assertEqual(len(exchanges), 1000)
        self.assert_charged(self.server, *(exchange.request.headers["Idempotency-Key"]
                                           for exchange in exchanges if exchange.answer))

    def test_the_command_logs_and_obeys_signals(self):
        command = [sys.executable, fault_proxy.__file__, "--upstream", self.server.url,
                   "--script", "503", "--log"]
        process = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(process.kill)
        client = Client(process.stdout.readline().strip())
        self.assertEqual([client.pay(new_key()).status for _ in range(2)], [503, 201])
        self.assertEqual(json.loads(process.stdout.readline())["fault"], "503")
        process.send_signal(signal.SIGUSR1)
        eventually(lambda: is_refused(client))
        process.send_signal(signal.SIGUSR2)
        eventually(lambda: not is_refused(client))
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)


class Settings(unittest.TestCase):
    def test_a_seed_fixes_the_faults(self):
        def faults(seed):
            return list(map(seeded(0.3, seed), [None] * 5000))

        self.assertEqual(faults(1), faults(1))
        self.assertNotEqual(faults(1), faults(2))
        counts = Counter(faults(1))
        self.assertEqual(set(counts), set(Fault))
        self.assertAlmostEqual(counts[Fault.NONE] / 5000, 0.7, delta=0.03)

    def test_a_rate_is_a_share(self):
        self.assertRaisesRegex(ValueError, "from 0 to 1", seeded, 30, 1)

    # Only the parser sees these, and it opens no socket.
    def test_only_loopback_is_an_upstream(self):
        self.assertEqual(loopback_address("http://localhost:81/"), ("127.0.0.1", 81))
        self.assertEqual(loopback_address("http://[::1]:81"), ("::1", 81))
        for url in ("http://192.0.2.1", "http://127.0.0.1.invalid", "https://127.0.0.1",
                    "http://127.0.0.1/api", "http://127.0.0.1:port", "127.0.0.1:81"):
            self.assertRaisesRegex(ValueError, "on loopback", loopback_address, url)
