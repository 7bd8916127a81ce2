"""Reads the lists in which MPICH's test suite says how to run its programs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

MOST_RANKS = 4


@dataclass(frozen=True)
class Test:
    name: str
    ranks: int
    arguments: list[str]
    variables: dict[str, str]
    seconds: int
    must_abort: bool
    shares_handler: bool = False

    def given_longer(self) -> "Test":
        return replace(self, seconds=5 * self.seconds)


def parse(name: Path, words: list[str]) -> Test:
    def values(key: str) -> list[str]:
        return [word.partition("=")[2] for word in words if word.startswith(f"{key}=")]

    return Test(
        str(name),
        ranks=int(words[0]) if words and words[0].isdigit() else 2,
        arguments=values("arg"),
        variables=dict(setting.split("=", 1) for setting in values("env")),
        seconds=90 if values("mem") else 20,
        must_abort=values("resultTest") not in ([], ["TestAllowWarnings"]),
    )


def lines(build: Path, folder: Path) -> Iterator[str]:
    """The second list has the programs that draw their datatypes at random."""
    for name in ("testlist", "testlist.dtp"):
        files = (tree / folder / name for tree in (build, build.parent / "source/mpi"))
        yield from next((file.read_text() for file in files if file.exists()), "").splitlines()


def listed(build: Path, folder: Path) -> Iterator[Test]:
    """Each program's first run that has few enough ranks, and need not outlive one of them."""
    seen = set()
    for line in lines(build, folder):
        name, *words = line.split("#")[0].split() or [""]
        if not name or name in seen or name == "impls":
            continue
        test = parse(folder / name, words)
        if (build / folder / name).is_dir():
            seen.add(name)
            yield from listed(build, folder / name)
        elif test.ranks <= MOST_RANKS and "mpiexecarg=-disable-auto-cleanup" not in words:
            seen.add(name)
            yield test
