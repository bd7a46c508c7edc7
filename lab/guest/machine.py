"""A throwaway Debian 13 machine under QEMU, for tests that need cgroup v2, PSI, systemd or sysctls."""

import contextlib
import io
import itertools
import os
import re
import shlex
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from lab.guest.image import Image, ensure_image
from lab.guest.server import PORT_NAME, Header, Message, receive, send
from lab.host.daemon import DIE_WITH_PARENT

KERNEL_ARGS = (
    "console=ttyS0",
    "quiet",
    "psi=1",
    "panic=-1",  # with -no-reboot, a panic ends QEMU at once instead of running into a timeout
    "no_timer_check",  # the check can fail when the host is busy
    "mitigations=off",
    "cryptomgr.notests",
    "init_on_alloc=0",
    "tsc=reliable",  # a busy host can make it look unstable, and the other clocks are slow to emulate
    "maxcpus=1",  # see QUOTA_SLICE: booting patches much code, so the other CPUs are started afterwards
    "noreplace-smp",
    "norandmaps",  # QEMU reuses translated code only at the same address
)
# The kernel patches its own code when the first CPU quota or cpuset appears, and when the last one goes. QEMU can leave
# another busy CPU with the breakpoint used for patching, and the kernel panics. So one of each is set while all is
# idle, on an empty slice, and stays.
QUOTA_SLICE = "[Slice]\nCPUQuota=100%\nAllowedCPUs=0\n"
REAL_TIME = ("-accel", "tcg,thread=multi")
# Each instruction takes a nanosecond on the guest's clock, however long it takes to emulate. Use it with one CPU.
COUNTED_TIME = ("-accel", "tcg", "-icount", "shift=0")
# In the loader's built-in search path, so nothing needs ldconfig or LD_LIBRARY_PATH.
LIBRARY_FOLDER = "/usr/lib/x86_64-linux-gnu"
# Seconds of silence, beyond a command's own timeout, after which the guest counts as hung.
PATIENCE = 120.0


class GuestError(RuntimeError):
    """The guest did not boot, stopped answering or could not do what was asked."""


@dataclass(frozen=True)
class Result:
    returncode: int  # as a shell reports it: 128 + N after signal N
    stdout: str
    stderr: str


class CommandError(GuestError):
    """A command failed. `result` holds what it had printed."""

    def __init__(self, summary: str, result: Result) -> None:
        super().__init__(summary, result)
        self.result = result

    def __str__(self) -> str:
        return f"{self.args[0]}\n--- stdout\n{self.result.stdout}--- stderr\n{self.result.stderr}"


class CommandTimeoutError(CommandError):
    """A command ran out of time, and its process group was killed."""


class Guest:
    """Boots on entering a `with` block; leaving it discards the machine and all that was written to its disk.

    The machine has no swap, and no network but what QEMU's `-nic` is given in `nic`. It serves one request at a time,
    so start long jobs with `&` or `systemd-run`. The kernel kills QEMU when the thread that entered the block ends.
    """

    def __init__(
        self,
        *,
        cpus: int = 2,
        memory_mib: int = 3072,
        numa_nodes: int = 1,
        kernel_args: Sequence[str] = (),
        boot_timeout: float = 300,
        nic: str = "none",
        counts_instructions: bool = False,
    ) -> None:
        self._timing = COUNTED_TIME if counts_instructions else REAL_TIME
        self._nic = nic
        self._cpus = cpus
        self._memory_mib = memory_mib
        self._numa_nodes = numa_nodes
        self._kernel_args = (*KERNEL_ARGS, *kernel_args)
        self._boot_timeout = boot_timeout
        self._lock = threading.Lock()
        self._cleanup = contextlib.ExitStack()
        self._connection: tuple[socket.socket, io.BufferedIOBase] | None = None
        self._console: IO[bytes] | None = None

    def __enter__(self) -> Self:
        image = ensure_image()
        deadline = time.monotonic() + self._boot_timeout
        try:
            self._start(image)
            with self._channel("booting", self._boot_timeout) as channel:
                receive(channel)
            booted = self.run("systemctl is-system-running --wait", check=False, timeout=deadline - time.monotonic())
            if booted.returncode != 0:
                raise self._error(f"systemd is {booted.stdout}{self.run('systemctl --failed').stdout}")
            self.write("/etc/systemd/system/quota.slice", QUOTA_SLICE)
            self.run("systemctl start quota.slice")
            for cpu in range(1, self._cpus):
                self.write(f"/sys/devices/system/cpu/cpu{cpu}/online", "1")
        except CommandError as error:
            with self._cleanup:
                raise self._error(f"the guest did not finish booting: {error}") from error
        except BaseException:
            self._cleanup.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._connection = None
        self._cleanup.close()

    def run(self, command: str, *, check: bool = True, timeout: float = 120, user: str | None = None) -> Result:
        """Runs `command` with /bin/sh, as root or in a login session of `user`.

        It returns when the shell exits. Background processes live on, and their later output is dropped.
        A timeout raises whatever `check` says.
        """
        request = {"op": "run", "command": command, "user": user, "timeout": timeout}
        reply, body = self._request(command, request, timeout=max(timeout, 0) + PATIENCE)
        split = reply["stdout_size"]
        result = Result(reply["returncode"], _text(body[:split]), _text(body[split:]))
        if reply["timed_out"]:
            raise CommandTimeoutError(f"timed out after {timeout:g} s: {command}", result)
        if check and result.returncode != 0:
            raise CommandError(f"exit status {result.returncode}: {command}", result)
        return result

    def read(self, path: str) -> str:
        """A file's text. A failure is the same OSError as it would be here."""
        return _text(self.read_bytes(path))

    def read_bytes(self, path: str) -> bytes:
        return self._request(path, {"op": "read", "path": path})[1]

    def write(self, path: str, content: str | bytes, mode: int = 0o644) -> None:
        """Writes a file as root and makes its folders. Under /proc, /sys and /dev it only writes."""
        body = content.encode() if isinstance(content, str) else content
        self._request(path, {"op": "write", "path": path, "mode": mode}, body)

    def install(self, host_binary: Path) -> str:
        """Copies a program to /usr/local/bin, with the shared libraries that the guest lacks. Returns its path."""
        target = f"/usr/local/bin/{host_binary.name}"
        quoted = shlex.quote(target)
        self.run(f"rm -f {quoted}")  # a running program cannot be overwritten
        self.write(target, host_binary.read_bytes(), 0o755)

        # ldd fails on a static program or a script, which needs nothing more.
        listing = subprocess.run(["ldd", host_binary.absolute()], capture_output=True, text=True, check=False).stdout
        on_host = dict(re.findall(r"^\t(\S+) => (/.*) \(0x", listing, re.MULTILINE))
        # Each round can reveal libraries that only the ones just copied need.
        while "not found" in (report := self.run(f"ldd {quoted} 2>&1", check=False).stdout):
            missing = set(re.findall(r"^\t(\S+) => not found", report, re.MULTILINE))
            if not missing or not missing <= on_host.keys():
                raise GuestError(f"{host_binary} cannot be loaded in the guest:\n{report}")
            for name in missing:
                self.write(f"{LIBRARY_FOLDER}/{name}", Path(on_host.pop(name)).read_bytes())
        return target

    def console(self) -> str:
        """What the serial console and QEMU have printed so far."""
        if self._console is None or self._console.closed:
            return ""
        descriptor = self._console.fileno()
        return _text(os.pread(descriptor, os.fstat(descriptor).st_size, 0)).replace("\r", "")

    def _start(self, image: Image) -> None:
        # A socket pair and a nameless log leave nothing behind, even after kill -9.
        self._console = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        ours, theirs = socket.socketpair()
        self._cleanup.enter_context(ours)
        with theirs:
            qemu = subprocess.Popen(
                [*DIE_WITH_PARENT, *self._qemu_command(image, theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self._console,
                stderr=subprocess.STDOUT,
            )
        self._cleanup.callback(qemu.wait)
        self._cleanup.callback(qemu.kill)
        self._connection = ours, ours.makefile("rwb")

    def _qemu_command(self, image: Image, control: int) -> list[str]:
        disk = str(image.disk).replace(",", ",,")
        return [
            *("qemu-system-x86_64", "-nodefaults", "-no-user-config", "-no-reboot"),
            *(*self._timing, "-m", str(self._memory_mib), *self._topology()),
            *("-display", "none", "-nic", self._nic, "-serial", "stdio"),
            *("-kernel", str(image.kernel), "-initrd", str(image.initrd), "-append", " ".join(self._kernel_args)),
            *("-drive", f"file={disk},format=raw,if=virtio,snapshot=on"),
            *("-chardev", f"socket,id=control,fd={control}", "-device", "virtio-serial-pci,max_ports=2"),
            *("-device", f"virtserialport,chardev=control,name={PORT_NAME}"),
        ]

    def _topology(self) -> list[str]:
        """NUMA nodes get a CPU each while those last. The nearest pairs are 0 and 2, and 1 and 3."""
        if self._numa_nodes == 1:
            return ["-smp", str(self._cpus)]
        flags = ["-smp", f"{self._cpus},sockets={self._cpus}"]
        for node in range(self._numa_nodes):
            cpus = "".join(f",cpus={cpu}" for cpu in range(node, self._cpus, self._numa_nodes))
            flags += ["-object", f"memory-backend-ram,id=m{node},size={self._memory_mib // self._numa_nodes}M"]
            flags += ["-numa", f"node,nodeid={node},memdev=m{node}{cpus}"]
        for near, far in itertools.combinations(range(self._numa_nodes), 2):
            flags += ["-numa", f"dist,src={near},dst={far},val={15 if far - near == 2 else 30}"]
        return flags

    @contextlib.contextmanager
    def _channel(self, subject: str, timeout: float) -> Iterator[io.BufferedIOBase]:
        with self._lock:
            # Put back only after a whole exchange: half of one would pair later requests with the wrong replies.
            connection, self._connection = self._connection, None
            if connection is None:
                raise GuestError("the guest is not running, or an earlier request to it was cut short")
            control, channel = connection
            control.settimeout(timeout)
            try:
                yield channel
            except (OSError, EOFError) as error:
                raise self._error(f"no answer from the guest ({subject}): {error}") from error
            self._connection = connection

    def _request(self, subject: str, request: Header, body: bytes = b"", timeout: float = PATIENCE) -> Message:
        with self._channel(subject, timeout) as channel:
            send(channel, request, body)
            reply, data = receive(channel)
        if "error" not in reply:
            return reply, data
        if reply["errno"] is None:
            raise GuestError(f"{reply['error']}: {subject}")
        raise OSError(reply["errno"], reply["error"], subject)

    def _error(self, summary: str) -> GuestError:
        return GuestError(f"{summary}\n--- console\n{self.console()[-16000:]}")


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
