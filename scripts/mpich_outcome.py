"""Tells how a program of MPICH's test suite has ended. Only the same kind excuses a failure."""

import re

from mpich_testlist import Test

PASSED, NOT_BUILT, TIMED_OUT, ABORTED = "passed", "not built", "timed out", "aborted"

# How the launchers and libraries report SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
CRASH = re.compile(r"signal:? ([\w ]+ \()?(4|6|7|8|11)\b|panicked at", re.IGNORECASE)


def outcome(test: Test, status: int, text: str) -> str:
    """The kind, and after a colon what the program printed."""
    is_content = "no errors" in text.lower()
    is_clean = is_content and "errors" not in text.lower().replace("no errors", "")
    if CRASH.search(text):
        kind = "crashed"
    elif status in (124, 137):
        return "reported no errors and did not end" if is_clean else TIMED_OUT
    elif (status != 0 or is_content) if test.must_abort else (status == 0 and is_clean):
        return PASSED
    elif status == 0 or re.search(r"found +\d+ +errors", text, re.IGNORECASE):
        kind = "reported errors"
    else:
        kind = ABORTED
    return f"{kind}: status {status}: {' '.join(text.split())[:300]}"


def kind_of(found: str) -> str:
    return found.split(":")[0]
