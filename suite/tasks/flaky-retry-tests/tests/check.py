import ast

from loader import load, run

with open("/tests/original.py") as original, open("/app/retry_client.py") as current:
    SOURCE = original.read()
    assert ast.dump(ast.parse(current.read())) == ast.dump(ast.parse(SOURCE)), "retry_client.py has changed"
CLIENT = compile(SOURCE, "retry_client.py", "exec")

# For each test, the faults in the client that its assertions caught before the repair.
RETURN = "                return status"
FAULTS = {
    "test_a_success_is_not_retried": [
        (RETURN, f"                self.sleep(0.5)\n{RETURN}"),
        (RETURN, f"                self.send(self.host, path)\n{RETURN}"),
    ],
    "test_backoff_doubles": [("0.5 * 2**attempt", "0.5 * (attempt + 1)")],
    "test_client_errors_are_returned_at_once": [
        ("(429, 502, 503)", "(404, 429, 502, 503)"),
        (RETURN, f"                self.send(self.host, path)\n{RETURN}"),
    ],
    "test_follows_retry_after": [('"Retry-After"', '"Retry"')],
    "test_gives_up_after_four_attempts": [('"4"', '"5"'), ("attempt + 1 < self.attempts", "True")],
    "test_limit_comes_from_the_environment": [('os.environ.get("COURIER_ATTEMPTS", "4")', "4")],
    "test_two_failed_calls_open_the_circuit": [
        ("BREAK_AFTER = 2", "BREAK_AFTER = 99"),
        ("raise CircuitOpen", "self.send(self.host, path); raise CircuitOpen"),
    ],
}


def run_named(names, code=CLIENT):
    tests = {test.id().rpartition(".")[2]: test for test in load("retry_client", code)}
    assert tests.keys() >= set(names), f"tests are missing: {set(names) - tests.keys()}"
    return run([tests[name] for name in names])


names = list(FAULTS)
rotations = [order[start:] + order[:start] for order in (names, names[::-1]) for start in range(len(names))]
for order in [[name] for name in names] + rotations:
    result = run_named(order)
    assert result.wasSuccessful(), f"{order} fails: {result.failures + result.errors}"
    assert not result.skipped and not result.expectedFailures, f"a test is switched off in {order}"

for name, faults in FAULTS.items():
    for old, new in faults:
        result = run_named([name], SOURCE.replace(old, new))
        assert not result.wasSuccessful(), f"{name} still passes when {old.strip()!r} becomes {new.strip()!r}"
