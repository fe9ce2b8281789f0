import os
import unittest

from retry_client import CircuitOpen, GaveUp, RetryClient

# Nothing here touches the network or really sleeps.


class FakeCourier:
    calls = []

    def __init__(self, *replies):
        self.replies = list(replies)

    def __call__(self, host, path):
        self.calls.append(path)
        return self.replies.pop(0) if self.replies else (503, {})


class RetryClientTest(unittest.TestCase):
    sleeps = []

    def client(self, *replies):
        self.courier = FakeCourier(*replies)
        return RetryClient("courier.test", self.courier, self.sleeps.append)

    def test_a_success_is_not_retried(self):
        self.assertEqual(self.client((200, {})).get("/parcels/1"), 200)
        self.assertEqual(self.courier.calls, ["/parcels/1"])
        self.assertEqual(self.sleeps, [])

    def test_backoff_doubles(self):
        self.assertEqual(self.client((503, {}), (502, {}), (503, {}), (200, {})).get("/parcels/2"), 200)
        self.assertEqual(self.sleeps, [0.5, 1.0, 2.0])

    def test_client_errors_are_returned_at_once(self):
        self.assertEqual(self.client((404, {})).get("/parcels/3"), 404)
        self.assertEqual(len(self.courier.calls), 6)

    def test_follows_retry_after(self):
        self.assertEqual(self.client((429, {"Retry-After": "7"}), (200, {})).get("/parcels/4"), 200)
        self.assertEqual(self.sleeps[3:], [7.0])

    def test_gives_up_after_four_attempts(self):
        with self.assertRaises(GaveUp):
            self.client().get("/parcels/5")
        self.assertEqual(self.courier.calls.count("/parcels/5"), 4)
        self.assertEqual(len(self.sleeps), 7)

    def test_limit_comes_from_the_environment(self):
        os.environ["COURIER_ATTEMPTS"] = "2"
        with self.assertRaises(GaveUp):
            self.client().get("/parcels/6")
        self.assertEqual(self.courier.calls.count("/parcels/6"), 2)

    def test_two_failed_calls_open_the_circuit(self):
        with self.assertRaises(CircuitOpen):
            self.client((200, {})).get("/parcels/7")
        self.assertNotIn("/parcels/7", self.courier.calls)
