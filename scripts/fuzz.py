"""Runs the programs of `tests/programs/fuzz`. `fuzz.sh` prepares what this needs."""

import argparse
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from harness import TIMED, backend

JUDGE, NATIVE, STEPS = "mpich5", "native", 36
# The programs of one hundred share a launch, and so the number of ranks and the thread level.
BATCH = 100


@dataclass
class Runner:
    work: Path
    preload: str
    name: str
    is_native: bool

    def run(self, first: int, count: int, steps: list[int]) -> tuple[bool, str]:
        facts, ranks = backend(self.name), 2 + first // BATCH % 3
        command = [TIMED, "600", facts["mpiexec"], "-n", str(ranks), "env"]
        if self.is_native:
            command += [f"LD_PRELOAD={self.preload}", "./native"]
        else:
            command += [f"LD_PRELOAD={self.preload}:{self.work}/libmpi_abi.so.1"]
            command += [f"ANYMPI_BACKEND={facts['library']}", "./translated"]
        command += map(str, [first, count, *steps])
        # A file, since what a failed job leaves behind could keep a pipe open.
        with (self.work / "output").open("w+", errors="replace") as output:
            status = subprocess.call(
                command, cwd=self.work, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            output.seek(0)
            text = output.read()
        report = re.search(f"ran on {ranks} ranks: .*{facts['release']}.*", text)
        return status == 0 and bool(report) and ("anympi" in text) != self.is_native, text

    def shrunk(self, seed: int) -> str:
        """Leaves out ever shorter runs of steps, as long as the program still fails."""
        steps, length = list(range(STEPS)), STEPS // 2
        has_passed, text = self.run(seed, 1, steps)
        if has_passed:
            return "It passes when it runs alone."
        while length:
            for start in reversed(range(0, len(steps), length)):
                fewer = steps[:start] + steps[start + length :]
                has_passed, output = self.run(seed, 1, fewer) if fewer else (True, "")
                if not has_passed:
                    steps, text = fewer, output
            length //= 2
        return f"It fails with the arguments {seed} 1 {' '.join(map(str, steps))}:\n{text[:2000]}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--preload", required=True)
    parser.add_argument("--core", required=True)
    parser.add_argument("--first", type=int, default=0, help="a multiple of 100")
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--each", type=int, default=BATCH, help="run only so many of each hundred")
    parser.add_argument("backends", nargs="*")
    options = parser.parse_args()
    judge = Runner(options.work, options.preload, JUDGE, is_native=True)
    for name in options.backends or [NATIVE, *options.core.split()]:
        runner = judge if name == NATIVE else replace(judge, name=name, is_native=False)
        starts = range(options.first, options.first + options.count, BATCH)
        for first in starts:
            has_passed, text = runner.run(first, options.each, [])
            if not has_passed:
                seed = int([first, *re.findall(r"^seed (\d+)$", text, re.MULTILINE)][-1])
                verdict = "passes" if judge.run(seed, 1, [])[0] else "fails"
                print(f"Seed {seed} fails on {name}. Alone it {verdict} natively on MPICH 5.")
                print(text.split(f"seed {seed}\n")[-1][:1000], flush=True)
                print(runner.shrunk(seed))
                return 1
        print(f"{name}: {len(starts) * options.each} programs have passed", flush=True)
    return 0


sys.exit(main())
