"""Builds and runs MPICH's test suite. `mpich-suite.sh` prepares what this needs."""

import argparse
import fnmatch
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness import ROOT, TIMED, backend
from mpich_outcome import ABORTED, NOT_BUILT, PASSED, TIMED_OUT, kind_of, outcome
from mpich_testlist import Test, listed

KNOWN_FAILURES = ROOT / "tests/mpich_suite_failures.txt"
PAIRS = ["standard:mpich4", "standard:openmpi4", "standard:openmpi5"]
PAIRS += ["mpich4:openmpi4", "openmpi4:mpich4"]
# The builders that use our wrappers, with their Fortran compilers.
OURS = {"standard": "gfortran", "flang": "flang-22"}


def front_for(builder: str) -> str:
    return "standard" if builder in OURS else backend(builder)["family"]


def digest(front: Path) -> str:
    files = [front.parents[2] / "bin/anympi", *sorted(front.glob("libmpi*.so"))]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:12]


class Suite:
    def __init__(self, folder: Path, prefix: Path) -> None:
        self.folder, self.prefix, self.log = folder, prefix, folder / "results"
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        self.results: dict[str, str] = dict(json.loads(line) for line in lines)
        # What ran through another build of a front says nothing of this one.
        self.builds = {front.name: digest(front) for front in prefix.glob("lib/anympi/*")}
        self.building = threading.Lock()

    def configured(self, builder: str) -> Path:
        build = self.folder / builder
        if not (build / "Makefile").exists():
            if builder in OURS:
                cc, fc = (str(self.prefix / "bin" / name) for name in ("anympi-cc", "anympi-fort"))
            else:
                cc, fc = backend(builder)["mpicc"], backend(builder)["mpifort"]
            lenient = "-O0 -w" + " -fallow-argument-mismatch" * (builder not in OURS)
            options = ["--enable-strictmpi", "--disable-cxx", "--disable-dependency-tracking"]
            options += ["--disable-maintainer-mode", "--disable-shared", "CFLAGS=-O0 -w"]
            options += [f"MPICC={cc}", f"MPIF77={fc}", f"MPIFC={fc}", "MPIEXEC=false"]
            # Debian's would switch off the spawn tests, which other backends can run.
            options += ["MPICHVERSION=/bin/true"]
            options += [f"FFLAGS={lenient}", f"FCFLAGS={lenient}"]
            build.mkdir(exist_ok=True)
            self.make(build, [self.folder / "source/mpi/configure", *options]).check_returncode()
            for library in ("dtpools", "util"):
                self.make(build, ["make", "-kj2", "-C", library])
        return build

    def make(self, build: Path, command: list[str | Path]) -> subprocess.CompletedProcess[bytes]:
        variables = os.environ | {"ANYMPI_FC": OURS.get(build.name, "")}
        with (build / "build.log").open("a") as log:
            return subprocess.run(
                command, cwd=build, env=variables, stdout=log, stderr=log, check=False
            )

    def build(self, builder: str, tests: list[Test]) -> None:
        """With the folder's other programs, if they may be what a test spawns."""
        build = self.configured(builder)
        for folder in sorted({Path(test.name).parent for test in tests}):
            names = [Path(test.name).name for test in tests if Path(test.name).parent == folder]
            if not all((build / folder / name).exists() for name in names):
                print(f"building {folder} for {builder}", flush=True)
                self.make(
                    build,
                    ["make", "-kj2", "-C", folder, *([] if "spawn" in folder.parts else names)],
                )

    def launch(self, test: Test, builder: str, name: str, natively: bool) -> str:
        facts, program = backend(name), self.folder / builder / test.name
        if not program.exists():
            return NOT_BUILT
        command = [facts["mpiexec"], "-n", str(test.ranks)]
        if not natively:
            command = [str(self.prefix / "bin/anympi"), "run", "-n", str(test.ranks)]
            command += ["--mpi", facts["library"], "--abi", front_for(builder)]
        command = [TIMED, str(test.seconds), *command, f"./{program.name}", *test.arguments]
        variables = test.variables | {"PATH": f"{os.environ['PATH']}:."}
        preloads = {"YIELDING": name == "mpich4", "WORLD_HANDLER": test.shares_handler}
        variables["LD_PRELOAD"] = ":".join(os.environ[it] for it in preloads if preloads[it])
        # Without this component, Open MPI 4.1 cannot make some kinds of window here.
        variables |= (
            {"OMPI_MCA_osc": "sm,pt2pt"}
            if name == "openmpi4" and "threads" not in test.name
            else {}
        )
        # Over UCX, its port names are too long for its own buffer.
        variables |= (
            {"MPIR_CVAR_CH4_NETMOD": "ofi", "FI_PROVIDER": "tcp"} if name == "mpich5" else {}
        )
        # A file, since what a failed job leaves behind could keep a pipe open.
        with (
            tempfile.TemporaryFile("w+", errors="replace") as output,
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as place,
        ):
            # Programs that run side by side would write files of the same name.
            for file in program.parent.iterdir():
                if os.access(file, os.X_OK):
                    Path(place, file.name).symlink_to(file)
            status = subprocess.call(
                command,
                cwd=place,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=os.environ | variables,
            )
            output.seek(0)
            text = output.read(200_000)
        return outcome(test, status, text)

    def result(self, test: Test, builder: str, name: str) -> str:
        key = f"{builder}:{name} {test.name} in {test.seconds} s"
        key += " with a shared handler" * test.shares_handler
        key += f" through {self.builds[front_for(builder)]}" * (builder != name)
        if key not in self.results:
            with self.building:
                self.build(builder, [test])
            self.results[key] = self.launch(test, builder, name, natively=builder == name)
            with self.log.open("a") as log:
                print(json.dumps([key, self.results[key]]), file=log)
        return self.results[key]

    def natively(self, test: Test, name: str, ours: str) -> str:
        """The kind of outcome. A slow run gets longer, where that could excuse ours."""
        found = self.result(test, name, name)
        if found == TIMED_OUT != ours:
            found = self.result(test.given_longer(), name, name)
        return kind_of(found)


def verdict(suite: Suite, pair: str, test: Test) -> str:
    builder, name = pair.split(":")
    result = suite.result(test, builder, name)
    if result == TIMED_OUT != suite.result(test, name, name):
        result = suite.result(test.given_longer(), builder, name)
    entries = (line.split(maxsplit=2) for line in KNOWN_FAILURES.read_text().splitlines())
    reasons = [
        reason
        for names, pairs, reason in entries
        if fnmatch.fnmatch(test.name, names) and fnmatch.fnmatch(pair, pairs)
    ]
    is_known = bool(reasons)
    if result == PASSED:
        return "UNEXPECTED pass" if any(not it.startswith("Varies:") for it in reasons) else result
    if builder == "flang" and not is_known:
        is_usual = suite.result(test, "standard", name) != PASSED
        return "fails with gfortran too" if is_usual else f"UNEXPECTED failure: {result}"
    if result == NOT_BUILT and builder != "standard":
        return "needs more than its vendor has"
    # A program may also rely on the vendor that it was built for. One that a backend cannot build
    # tests a fill-in, and so has no excuse. Nor is it one that Debian's MPICH cannot spawn.
    is_unable = builder == "mpich4" and "spawn/" in test.name
    oracles = [name] if builder == "standard" or is_unable else [name, builder]
    native = {suite.natively(test, oracle, result) for oracle in oracles}
    if kind_of(result) in native - {TIMED_OUT}:
        return f"{kind_of(result)}, as natively"
    if TIMED_OUT in native:
        return "not tested, since it times out natively"
    may_need_handler = builder == "standard" and kind_of(result) == ABORTED and not is_known
    if may_need_handler:
        shared = kind_of(suite.result(replace(test, shares_handler=True), builder, name))
        if shared == PASSED:
            return "passed with MPI_COMM_WORLD's handler on MPI_COMM_SELF"
        if shared in native:
            return f"{shared}, as natively"
    return "known failure" if is_known else f"UNEXPECTED failure: natively {native}, and {result}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", type=Path, required=True)
    parser.add_argument("--prefix", type=Path, required=True)
    parser.add_argument("--fortran", action="store_true", help="run the Fortran programs")
    parser.add_argument("--every", type=int, default=1, help="run a sample")
    parser.add_argument("--only", default="", help="a regular expression for the names to run")
    parser.add_argument("--jobs", type=int, default=4, help="runs at a time")
    parser.add_argument("pairs", nargs="*", metavar="BUILDER:BACKEND")
    options = parser.parse_args()
    suite, has_surprise = Suite(options.suite, options.prefix), False
    for pair in options.pairs or [it for it in PAIRS if not (options.fortran and "5" in it)]:
        builder = pair.split(":")[0]
        tests = [
            test
            for test in listed(suite.configured(builder), Path())
            if bool(re.search(r"\bf(77|90|08)/", test.name)) == options.fortran
            and re.search(options.only, test.name)
        ][:: options.every]
        suite.build(builder, tests)
        counts: Counter[str] = Counter()
        with ThreadPoolExecutor(options.jobs) as pool:
            for position, found in enumerate(pool.map(partial(verdict, suite, pair), tests)):
                counts[found.split(":")[0]] += 1
                name = tests[position].name
                print(f"[{position + 1}/{len(tests)}] {pair} {name}: {found}", flush=True)
        print(f"{pair}: {dict(counts)}", flush=True)
        has_surprise |= not tests or any(kind.startswith("UNEXPECTED") for kind in counts)
    return has_surprise


sys.exit(main())
