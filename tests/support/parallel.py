"""Runs the named test modules or tests on a few threads, since they mostly wait.

A child that one test starts holds every test's open files until it has called exec. So closing a
file does not end its use at once: let another process write a program that a test will run, unlock
a lock before closing it, and shut a listening socket down.
"""

import sys
import unittest
from concurrent.futures import ThreadPoolExecutor


def flatten(suite):
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def passes(test):
    result = unittest.TestResult()
    test.run(result)
    for failed, trace in result.errors + result.failures:
        print(f"FAILED {failed}\n{trace}", flush=True)
    return result.wasSuccessful()


if __name__ == "__main__":
    tests = list(flatten(unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:])))
    with ThreadPoolExecutor(6) as pool:
        passed = sum(pool.map(passes, tests))
    print(f"{passed} of {len(tests)} tests passed")
    sys.exit(0 if tests and passed == len(tests) else 1)
