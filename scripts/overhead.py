"""Times what `overhead.sh` has built, and draws its instruction counts."""

import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from harness import ROOT, backend

PREFIX, WORK = map(Path, sys.argv[1:])
# The front, what builds for it, and the backend. Native against itself shows the noise.
ROUTES: list[tuple[str | None, str, str]] = [
    (None, "openmpi4", "openmpi4"),
    ("standard", "standard", "mpich4"),
    ("standard", "standard", "openmpi4"),
    ("openmpi", "openmpi4", "mpich4"),
    ("mpich", "mpich4", "openmpi4"),
]
# The title, the pattern, its iterations per round, and how it is compared with native.
PATTERNS = [
    ("8-byte ping-pong, time", "ping_pong", 2000, "time"),
    ("8-byte allreduce, time", "allreduce_pair", 2000, "time"),
    ("8-byte message rate", "message_rate", 100, "rate"),
    ("the same with 2 threads", "message_rate_2_threads", 100, "rate"),
    ("bandwidth at 1 MB", "megabyte", 10, "rate"),
    ("`MPI_Testany` of 1,000, time", "testany_1000", 500, "time"),
    ("user reduction, ns more", "user_reduction", 20000, "more"),
    ("`MPI_Waitall` of 10, ns more per request", "waitall_10", 100000, "more"),
    ("of 1,000, ns more", "waitall_1000", 100000, "more"),
    ("of 100,000, ns more", "waitall_100000", 100000, "more"),
]
LAUNCHES = 11
Samples = dict[str, list[float]]


def launch(name: str, front: str | None, *command: str | Path) -> str:
    setting = [f"LD_LIBRARY_PATH={PREFIX}/lib/anympi/{front}"] if front else []
    launcher = [backend(name)["mpiexec"], "--bind-to", "core", "-n", "2", "env", *setting]
    return subprocess.check_output(["timeout", "600", *launcher, *command], text=True)


def interleaved(front: str | None, builder: str, name: str) -> Samples:
    """A sample is one launch's median, since its layout in memory biases all its rounds."""
    samples: Samples = defaultdict(list)
    builds = [WORK / f"patterns-{builder}.so", WORK / f"native-{name}.so"]
    for title, pattern, iterations, way in PATTERNS * LAUNCHES:
        manner = "binding" if "threads" in pattern else "plain"
        rounds = 5 if "threads" in pattern or "waitall" in pattern else 41
        job = [WORK / "interleave", *builds, manner, rounds, pattern, iterations]
        compared = []
        for line in launch(name, front, *map(str, job)).splitlines():
            ours, native = map(float, line.split()[1:])
            ways = {"time": ours / native, "rate": native / ours, "more": ours - native}
            compared.append(ways[way])
        samples[title].append(statistics.median(compared))
    return samples


def whole_programs(front: str | None, builder: str, name: str) -> Samples:
    samples: Samples = defaultdict(list)
    for _ in range(41):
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


def main() -> None:
    (ROOT / "docs/overhead.svg").write_text(draw((WORK / "instructions").read_text()))
    columns = [interleaved(*route) | whole_programs(*route) for route in ROUTES]
    routes = (f"{front or 'no front'} over {name} |" for front, _, name in ROUTES)
    print("\n| median (quartiles) |", *routes)
    for title in columns[0]:
        digits = 1 if "more" in title else 3
        print(f"| {title} |", *(f"{spread(column[title], digits)} |" for column in columns))
    print(f"\nLAMMPS through the Open MPI front over Open MPI, time: {spread(lammps())}")


main()
