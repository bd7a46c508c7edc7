"""The licences of the Debian packages in the image, and dpkg's records of them, which vulnerability scanners read."""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from image_archive import File

# Header-only, so they are in the program although it loads nothing of theirs.
COMPILED_IN = ("libcli11-dev", "nlohmann-json3-dev")
# Debian's copyright files point here for the full texts.
COMMON_LICENCES = Path("/usr/share/common-licenses")


def package_records(sources: Iterable[Path]) -> dict[str, File]:
    if not shutil.which("dpkg-query"):
        _warn("this is not Debian, so the image has no package list and none of its libraries' licences")
        return {}
    records = {str(path): File(path.read_bytes()) for path in COMMON_LICENCES.glob("*")}
    for package in sorted({*COMPILED_IN, *filter(None, map(_owner_of, sources))}):
        name = package.partition(":")[0]
        if status := _ask_dpkg("--status", package):
            records[f"/var/lib/dpkg/status.d/{name}"] = File(status.encode())
        licence = Path("/usr/share/doc", name, "copyright")
        if licence.exists():
            records[str(licence)] = File(licence.read_bytes())
        else:
            _warn(f"{licence} is missing, so the image lacks that licence")
    return records


def _owner_of(source: Path) -> str | None:
    # Where /lib is a link to /usr/lib, dpkg knows a file by only one of its two paths.
    real = str(source.resolve())
    for line in _ask_dpkg("--search", real, real.removeprefix("/usr")).splitlines():
        if not line.startswith(("diversion ", "local diversion ")):
            return line.partition(": ")[0]
    _warn(f"no package owns {source}, so the image has no record or licence for it")
    return None


def _ask_dpkg(*arguments: str) -> str:
    command = ["env", "LC_ALL=C", "dpkg-query", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def _warn(message: str) -> None:
    print(f"scripts/image: {message}", file=sys.stderr)
