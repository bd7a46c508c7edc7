"""Runs this checkout's Python in the guest, on cgroup v2. For example: python3 -m lab.guest.run bench.memory.surge"""

import io
import shlex
import sys
import tarfile
from collections.abc import Sequence

from lab.checkout import CHECKOUT, built
from lab.guest.cluster import guest_with_cluster
from lab.guest.machine import Guest, Result

COPY = "/opt/sublet"
SOURCES = (
    "pyproject.toml",
    "examples/*.yaml",
    "lab/**/*.py",
    "bench/**/*.py",
    "tests/*.py",
    "tests/host/*.py",
    "tests/guest/inside/*.py",
    "tests/api/agent/*.py",
    "tests/api/controller/*.py",
    "tests/cases/*.py",
    "tests/cases/*/*/*",
    "tests/data/*",
)
PROGRAMS = ("sublet", "bench/sublet-grow", "bench/sublet-spin", "bench/sublet-redis-load", "bench/sublet-read-floor")


def ship(guest: Guest) -> None:
    """Puts the built programs on the guest's PATH, and the Python that drives them in COPY."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for file in (file for pattern in SOURCES for file in CHECKOUT.glob(pattern)):
            tar.add(file, file.relative_to(CHECKOUT))
    guest.write(f"{COPY}/sources.tar", archive.getvalue())
    links = [f"ln -sf {guest.install(built(program))} build/{program}" for program in PROGRAMS]
    guest.run(" && ".join([f"cd {COPY}", "tar xf sources.tar", "mkdir -p build/bench", *links]))


def run_module(guest: Guest, arguments: Sequence[str], environment: str = "", seconds: float = 3600) -> Result:
    """Runs `python3 -m ARGUMENTS` in a delegated cgroup, whatever its exit status."""
    scope = "systemd-run --quiet --scope -p Delegate=yes -p OOMPolicy=continue"
    command = f"cd {COPY} && {environment} {scope} python3 -m {shlex.join(arguments)}"
    return guest.run(command, check=False, timeout=seconds)


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    print("Booting the guest. The output comes when the module has finished.", file=sys.stderr)
    with guest_with_cluster() as guest:
        ship(guest)
        result = run_module(guest, sys.argv[1:])
    print(result.stderr, end="", file=sys.stderr)
    print(result.stdout, end="")
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
