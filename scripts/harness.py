"""What the Python scripts share."""

import functools
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIMED = str(ROOT / "scripts/timed.sh")


@functools.cache
def backend(name: str) -> dict[str, str]:
    """What `backend.sh` says of a backend."""
    said = subprocess.check_output([ROOT / "scripts/backend.sh", name], text=True)
    return dict(line.split("=", 1) for line in said.splitlines())
