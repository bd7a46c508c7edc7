"""Builds the guest's image once and caches it. `python3 -m lab.guest.image` prints its folder."""

import hashlib
import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from lab.cache import cache_folder, locked
from lab.guest import recipe
from lab.host.daemon import DIE_WITH_PARENT

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


class ImageError(RuntimeError):
    """The image is not cached and could not be built."""


@dataclass(frozen=True)
class Image:
    folder: Path

    @property
    def kernel(self) -> Path:
        return self.folder / "kernel"

    @property
    def initrd(self) -> Path:
        return self.folder / "initrd"

    @property
    def disk(self) -> Path:
        return self.folder / "disk.raw"


def ensure_image() -> Image:
    """The cached image of the current recipe. Building a missing one needs root."""
    cache = cache_folder()
    image = Image(cache / f"guest-{_recipe_hash()}")
    if image.folder.exists():
        return image
    if os.geteuid() != 0:
        raise ImageError(
            "building the guest's image needs root: "
            f"run this once under sudo XDG_CACHE_HOME={shlex.quote(str(cache.parent))}"
        )
    with locked("guest"):
        if not image.folder.exists():
            work = cache / "guest.partial"
            shutil.rmtree(work, ignore_errors=True)  # left by a build that was killed
            work.mkdir()
            try:
                _build(work).folder.rename(image.folder)
            finally:
                shutil.rmtree(work, ignore_errors=True)
    return image


def bootstrap(suite: str, root: Path, *flags: str) -> None:
    """Installs a Debian release in a new folder, from this machine's mirror. The flags are mmdebstrap's."""
    options = (f"--aptopt={option}" for option in _apt_options())
    common = ("--mode=root", f"--keyring={KEYRING}", "--dpkgopt=force-unsafe-io", *options)
    _step("mmdebstrap", *common, *flags, suite, root, f"deb {_mirror()} {suite} main")


def _recipe_hash() -> str:
    values = {name: value for name, value in vars(recipe).items() if name.isupper()}
    return hashlib.sha256(repr(values).encode() + Path(__file__).read_bytes()).hexdigest()[:16]


def _build(work: Path) -> Image:
    print("Building the guest's image; this happens once.", file=sys.stderr)
    root, overlay, image = work / "root", work / "overlay", Image(work / "image")
    for name, text in {**recipe.FILES, "setup": recipe.SETUP}.items():
        (overlay / name).parent.mkdir(parents=True, exist_ok=True)
        (overlay / name).write_text(text, encoding="utf-8")
    bootstrap(
        recipe.SUITE,
        root,
        "--variant=minbase",
        "--architectures=amd64",
        f"--include={','.join(recipe.PACKAGES)}",
        *(f"--dpkgopt=path-exclude={path}" for path in recipe.EXCLUDED_PATHS),
        *(f"--dpkgopt=path-include={path}" for path in recipe.INCLUDED_PATHS),
    )
    _step("cp", "--recursive", "--no-preserve=mode", "--no-target-directory", overlay, root)
    _step("chroot", root, "sh", "-ec", ". /setup; rm /setup")
    image.folder.mkdir()
    (root / "boot/kernel").rename(image.kernel)
    (root / "boot/initrd").rename(image.initrd)
    _step("mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", root, image.disk, recipe.DISK_SIZE)
    _step("sync", image.kernel, image.initrd, image.disk)
    image.folder.chmod(0o755)
    return image


def _step(*command: str | Path) -> str:
    """Runs a command in mount and PID namespaces of its own, so that no mount or process can outlive it."""
    done = subprocess.run(
        [*DIE_WITH_PARENT, "unshare", "--mount-proc", "--pid", "--kill-child", *command],
        env={**os.environ, "PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL": "C.UTF-8"},
        umask=0o022,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        raise ImageError(f"{command[0]} exited with {done.returncode}:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done.stdout


def _mirror() -> str:
    """Where apt gets this machine's own Debian release."""
    release = platform.freedesktop_os_release().get("VERSION_CODENAME")
    wanted = ("Identifier: Packages", "Component: main", f"Release: {release}")
    mirrors = _step("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", *wanted).split()
    if not mirrors:
        raise ImageError(f"apt has no source for {release} main, so there is no Debian mirror to build the guest from")
    return mirrors[0]


def _apt_options() -> list[str]:
    """This machine's proxy and certificate settings, which mmdebstrap does not read by itself."""
    lines = _step("apt-config", "dump", "--no-empty", "Acquire::http", "Acquire::https").splitlines()
    return [*lines, 'Acquire::Retries "3";']


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwind, to remove partial work
    try:
        print(ensure_image().folder)
    except ImageError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
