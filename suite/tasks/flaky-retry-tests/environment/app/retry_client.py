"""Calls the couriers' tracking APIs, which fail often and briefly."""
import os

RETRY_ON = (429, 502, 503)
BREAK_AFTER = 2

# Shared by all clients on purpose: a courier that is down is down for every worker thread.
failed_calls = {}


class GaveUp(Exception):
    pass


class CircuitOpen(Exception):
    pass


class RetryClient:
    def __init__(self, host, send, sleep):
        self.host, self.send, self.sleep = host, send, sleep
        self.attempts = int(os.environ.get("COURIER_ATTEMPTS", "4"))

    def get(self, path):
        if failed_calls.get(self.host, 0) >= BREAK_AFTER:
            raise CircuitOpen(self.host)
        for attempt in range(self.attempts):
            status, headers = self.send(self.host, path)
            if status not in RETRY_ON:
                failed_calls.pop(self.host, None)
                return status
            if attempt + 1 < self.attempts:
                self.sleep(float(headers.get("Retry-After", 0.5 * 2**attempt)))
        failed_calls[self.host] = failed_calls.get(self.host, 0) + 1
        raise GaveUp(path)
