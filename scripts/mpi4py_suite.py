"""Runs mpi4py's `test/main.py`, and appends each test that does not pass to the file $OUTCOMES.

The tests whose names stand in the file $EXCLUDED are skipped.
"""

import os
import runpy
import sys
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

EXCLUDED = set(Path(os.environ.get("EXCLUDED", os.devnull)).read_text().split())


def recording(method: Callable[..., None], outcome: str) -> Callable[..., None]:
    def record(result: unittest.TestResult, test: unittest.TestCase, detail: object) -> None:
        with open(os.environ["OUTCOMES"], "a") as outcomes:
            print(outcome, test.id().split()[0], detail if outcome == "skip" else "", file=outcomes)
        method(result, test, detail)

    return record


def unless_excluded(method: Callable[..., None]) -> Callable[..., None]:
    def run(test: unittest.TestCase, result: unittest.TestResult) -> None:
        if test.id() in EXCLUDED:
            result.addSkip(test, "natively")
        else:
            method(test, result)

    return run


results: Any = unittest.TextTestResult
results.addSkip = recording(results.addSkip, "skip")
results.addError = recording(results.addError, "fail")
results.addFailure = recording(results.addFailure, "fail")
cases: Any = unittest.TestCase
cases.run = unless_excluded(cases.run)
sys.argv[0] = "test/main.py"
sys.path.insert(0, "test")
runpy.run_path(sys.argv[0], run_name="__main__")
