"""Times what `overhead.sh` has built, and draws its instruction counts."""

import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from harness import ROOT, TIMED, backend

PREFIX, WORK = map(Path, sys.argv[1:])
# By the column's title: the front, the build of the programs, and the backend.
Routes = dict[str, tuple[str | None, str, str]]
FRONTS: Routes = {
    "standard over mpich4": ("standard", "standard", "mpich4"),
    "standard over openmpi4": ("standard", "standard", "openmpi4"),
    "standard over mpich5": ("standard", "standard", "mpich5"),
    "openmpi over mpich4": ("openmpi", "openmpi4", "mpich4"),
    "mpich over openmpi4": ("mpich", "mpich4", "openmpi4"),
}
REFERENCES: Routes = {
    "nothing over openmpi4": (None, "openmpi4", "openmpi4"),
    "a bare wrapper over openmpi4": (None, "bare", "openmpi4"),
    "MPICH 5's own standard ABI": (None, "mpich5-abi", "mpich5"),
}
# The title, the pattern, its iterations per round, and how it is compared with native.
PATTERNS = [
    ("8-byte ping-pong, time", "ping_pong", 1000, "time"),
    ("8-byte allreduce, time", "allreduce_pair", 1000, "time"),
    ("8-byte message rate", "message_rate", 50, "rate"),
    ("the same with 2 threads", "message_rate_2_threads", 50, "rate"),
    ("bandwidth at 1 MB", "megabyte", 10, "rate"),
    ("`MPI_Testany` of 1,000, time", "testany_1000", 200, "time"),
    ("user reduction, ns more", "user_reduction", 20000, "more"),
    ("`MPI_Waitall` of 10, ns more per request", "waitall_10", 20000, "more"),
    ("of 1,000, ns more", "waitall_1000", 20000, "more"),
    ("of 100,000, ns more", "waitall_100000", 100000, "more"),
]
LAUNCHES = 15
Samples = dict[str, list[float]]


def launch(name: str, front: str | None, *command: str | Path) -> str:
    setting = [f"LD_LIBRARY_PATH={PREFIX}/lib/anympi/{front}"] if front else []
    launcher = [backend(name)["mpiexec"], "--bind-to", "core", "-n", "2", "env", *setting]
    return subprocess.check_output([TIMED, "600", *launcher, *command], text=True)


def rounds(front: str | None, name: str, builds: list[str], *job: str) -> list[list[float]]:
    """For each round, the times of the two builds."""
    files = [WORK / f"patterns-{builds[0]}.so", WORK / f"native-{builds[1]}.so"]
    said = launch(name, front, WORK / "interleave", *files, *job)
    return [list(map(float, line.split()[1:])) for line in said.splitlines()]


def interleaved(front: str | None, builder: str, name: str) -> Samples:
    """A sample is one launch's median, since its layout in memory biases all its rounds."""
    samples: Samples = defaultdict(list)
    for title, pattern, iterations, way in PATTERNS * LAUNCHES:
        manner = "binding" if "threads" in pattern else "plain"
        count = 6 if "threads" in pattern or "100000" in pattern else 20
        job = [manner, str(count), pattern, str(iterations)]
        if builder == "mpich5-abi":
            # That is a whole library, which cannot share a process with the classic one.
            apart = [rounds(front, name, [build, build], *job) for build in (builder, name)]
            pairs = [[min(map(min, times)) for times in apart]]
        else:
            pairs = rounds(front, name, [builder, name], *job)
        if "threads" in pattern:
            # Threads share a core, and a round stalls when one spins while its peer cannot run.
            pairs = [[min(times) for times in zip(*pairs, strict=True)]]
        ways = (
            {"time": ours / native, "rate": native / ours, "more": ours - native}
            for ours, native in pairs
        )
        samples[title].append(statistics.median(compared[way] for compared in ways))
    return samples


def whole_programs(front: str | None, builder: str, name: str) -> Samples:
    samples: Samples = defaultdict(list)
    for _ in range(101):
        ours = launch(name, front, WORK / f"startup-{builder}").split()
        native = launch(name, None, WORK / f"startup-{name}").split()
        samples["start-up, ms more"].append(float(ours[0]) - float(native[0]))
        samples["resident MB more"].append((float(ours[1]) - float(native[1])) / 1024)
        samples["of those not shared, MB more"].append((float(ours[2]) - float(native[2])) / 1024)
    return samples


def lammps() -> list[float]:
    """Debian's is built for Open MPI, so that is the one backend with a native run to compare."""

    def seconds(front: str | None) -> float:
        said = launch(
            "openmpi4", front, "lmp", "-log", "none", "-in", ROOT / "tests/programs/melt.lammps"
        )
        return float(said.split("Loop time of ")[1].split()[0])

    return [seconds("openmpi") / seconds(None) for _ in range(15)]


def spread(values: list[float], digits: int = 3) -> str:
    low, middle, high = statistics.quantiles(values)
    return f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def draw(table: str) -> str:
    """One group of bars for each pattern, with the window's count divided among its 64 requests."""
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    wanted = ["standard over mpich5", "openmpi over mpich5", "MPICH 5's own standard ABI"]
    titles = ["anympi, standard front", "anympi, Open MPI front", wanted[2]]
    parts = ['<rect width="760" height="270" fill="white"/>']
    parts.append('<text x="20" y="22" font-size="15">Instructions added to MPICH 5.0.2</text>')
    for series, color in enumerate(["#1f6fb2", "#7fb8e0", "#999"]):
        counts = next(row for row in rows if row[0] == wanted[series])[1:]
        parts.append(f'<rect x="20" y="{36 + 18 * series}" width="12" height="12" fill="{color}"/>')
        parts.append(f'<text x="38" y="{46 + 18 * series}">{titles[series]}</text>')
        for group, count in enumerate(map(int, counts)):
            value = round(count / 64) if rows[0][1 + group] == "window" else count
            x, y = 20 + 104 * group + 28 * series, 240 - 2 * value
            parts.append(f'<rect x="{x}" y="{y}" width="26" height="{2 * value}" fill="{color}"/>')
            parts.append(f'<text x="{x + 13}" y="{y - 4}" text-anchor="middle">{value}</text>')
    for group, name in enumerate(rows[0][1:]):
        label = "window / 64" if name == "window" else name
        parts.append(f'<text x="{61 + 104 * group}" y="258" text-anchor="middle">{label}</text>')
    head = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="760" height="270" font-family="sans-serif"'
    )
    return "\n".join([f'{head} font-size="12">', *parts, "</svg>\n"])


def print_table(routes: Routes) -> None:
    columns = [interleaved(*route) | whole_programs(*route) for route in routes.values()]
    print("\n| median (quartiles) |", *(f"{title} |" for title in routes))
    print("|---" * (1 + len(routes)) + "|")
    for title in columns[0]:
        digits = 1 if "more" in title else 3
        print(f"| {title} |", *(f"{spread(column[title], digits)} |" for column in columns))


def main() -> None:
    (ROOT / "docs/overhead.svg").write_text(draw((WORK / "instructions").read_text()))
    print_table(FRONTS)
    print_table(REFERENCES)
    print(f"\nLAMMPS through the Open MPI front over Open MPI, time: {spread(lammps())}")


main()
