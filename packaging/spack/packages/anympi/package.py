from pathlib import Path

from spack.package import Executable, Package, Prefix, Spec, depends_on, license, version


class Anympi(Package):
    """Any MPI program on any MPI library, with nothing compiled where it runs."""

    # The checkout that holds this repository.
    git = Path(__file__).resolve().parents[4].as_uri()

    license("MIT OR Apache-2.0")
    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("fortran", type="build")
    depends_on("rust@1.94:", type="build")

    def install(self, spec: Spec, prefix: Prefix) -> None:
        Executable("scripts/install.sh")(prefix)
