#!/usr/bin/env python3
"""Run the unit tests, then the log-in, output-out tests.

usage: run.py BUILD THREAD_SANITIZER_BUILD [MODULE_OR_TEST...]
"""

import os
import re
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent


def unit_tests(build):
    done = subprocess.run([build / "unit-tests"], cwd=TESTS, capture_output=True, text=True, errors="replace")
    output = done.stdout + done.stderr
    started, passed = (len(re.findall(rf"^\[ +{word} +\]", output, re.M)) for word in ("RUN", "OK"))
    if done.returncode:
        print(output)
    return passed, max(started - passed, int(done.returncode != 0))


def flatten(suite):
    for item in suite:
        yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]


def run_one(test):
    result = unittest.TestResult()
    test.run(result)
    for failed, trace in result.failures + result.errors:
        print(f"FAILED {failed}\n{trace}", flush=True)
    return result.wasSuccessful()


def main(build, thread_build, *names):
    build = Path(build).resolve()
    os.environ["SPARKPROF"] = str(build / "sparkprof")
    os.environ["SPARKPROF_TSAN"] = str(Path(thread_build).resolve() / "sparkprof")
    passed, failed = (0, 0) if names else unit_tests(build)
    loader = unittest.defaultTestLoader
    suite = loader.loadTestsFromNames(names) if names else loader.discover(str(TESTS))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(run_one, flatten(suite)))
    passed, failed = passed + sum(results), failed + results.count(False)
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
