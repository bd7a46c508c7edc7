"""Mounts that only the commands of one test can see."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lab.host.cgroups import Command


class PrivateMounts:
    def __init__(self, holder: int) -> None:
        self._holder = holder
        # Put before a command, which keeps its process id.
        self.wrapper: Command = ["nsenter", f"--mount=/proc/{holder}/ns/mnt"]

    def mount(self, *arguments: str | Path) -> None:
        subprocess.run([*self.wrapper, "mount", "--no-mtab", *arguments], check=True)

    def seen_from_outside(self, path: Path) -> Path:
        return Path(f"/proc/{self._holder}/root") / path.relative_to("/")


@contextmanager
def private_mounts() -> Iterator[PrivateMounts]:
    """A mount namespace. Its holder ends with this process, and the mounts with their last user."""
    command = ["unshare", "--mount", "--propagation", "private", "sh", "-c", "echo ready; read end"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if holder.stdout is None or not holder.stdout.readline():
            raise RuntimeError("this process may not make a mount namespace: run as root")
        yield PrivateMounts(holder.pid)


class SmallDisk:
    """A tmpfs over a new folder, which can be filled or made read-only."""

    def __init__(self, mounts: PrivateMounts, folder: Path) -> None:
        self._mounts = mounts
        self._folder = folder
        folder.mkdir(mode=0o700)
        mounts.mount("-t", "tmpfs", "-o", "size=16m,mode=700", "tmpfs", folder)
        self.files = mounts.seen_from_outside(folder)

    def fill(self) -> None:
        with suppress(OSError), (self.files / "ballast").open("ab", buffering=0) as ballast:
            while ballast.write(bytes(1 << 20)):
                pass
        if os.statvfs(self.files).f_bavail > 0:
            raise RuntimeError("the disk did not fill")

    def protect(self) -> None:
        """No file may be open for writing."""
        self._mounts.mount("-o", "remount,ro", self._folder)

    def heal(self) -> None:
        self._mounts.mount("-o", "remount,rw", self._folder)
        (self.files / "ballast").unlink(missing_ok=True)
