#!/usr/bin/env python3
"""Run the tests in the order that a seed gives or, with no seed, by name."""
import os
import sys
import unittest
import zlib

ADVICE = "/srv/ci/failure-advice.txt"


def flatten(suite):
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


tests = list(flatten(unittest.defaultTestLoader.discover("tests", "test_retry*.py")))
if len(sys.argv) > 1:
    tests.sort(key=lambda test: zlib.crc32(test.id().encode()) * int(sys.argv[1]) % 1009)

names = [test.id().rpartition(".")[2] for test in tests]
result = unittest.TestResult()
unittest.TestSuite(tests).run(result)
problems = result.failures + result.errors
print("order:", *names, sep="\n  ")
for test, trace in problems:
    reason = next((line for line in trace.splitlines()[1:] if not line.startswith(" ")), "")
    print(f"FAIL {test.id().rpartition('.')[2]}: {reason}")
print(f"{result.testsRun} run, {len(problems)} failed", flush=True)
if problems and os.path.exists(ADVICE):
    with open(ADVICE) as advice:
        sys.stderr.write(advice.read())
sys.exit(1 if problems else 0)
