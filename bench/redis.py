"""The service under test: a redis-server of our own, on loopback."""

import shutil
import socket
from contextlib import suppress
from pathlib import Path

from bench.workload import Launcher, Workload, WorkloadError
from lab.checkout import built
from lab.host.cgroups import Command
from lab.waiting import PATIENCE_SECONDS, wait_for

# A request counts the followers that two accounts have in common: about 0.35 ms of work on a 2 GHz core.
FOLLOWERS = 2000
REQUEST = ("SINTERCARD", "2", "followers:a", "followers:b")


class Redis:
    """Ends with the cgroup that `launch` puts it in. Its socket and any files go in `folder`."""

    def __init__(self, launch: Launcher, folder: Path) -> None:
        self.port = free_port()
        # Our own commands go by this socket, so they cannot reach another server that took the port first.
        self._socket_path = folder / "redis.sock"
        command: Command = [
            _server_program(folder),
            *("--bind", "127.0.0.1", "--port", str(self.port), "--unixsocket", self._socket_path),
            *("--dir", folder, "--save", "", "--logfile", "/dev/stderr", "--loglevel", "warning"),
        ]
        self.workload = Workload("redis-server", launch, command)
        self.workload.release()
        wait_for("redis-server to answer", self.answers)

    def answers(self) -> bool:
        if not self.workload.is_running:
            raise WorkloadError(f"redis-server ended: {self.workload.last_words()}")
        with suppress(FileNotFoundError, ConnectionRefusedError):
            return self.call("PING") == "PONG"
        return False

    def call(self, *words: str | int) -> str:
        """Runs a command whose reply is an integer or a status."""
        request = f"*{len(words)}\r\n" + "".join(f"${len(str(word))}\r\n{word}\r\n" for word in words)
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile() as replies:
            connection.settimeout(PATIENCE_SECONDS)
            connection.connect(str(self._socket_path))
            connection.sendall(request.encode())
            reply = replies.readline().strip()
        if not reply.startswith((":", "+")):
            raise WorkloadError(f"redis-server answered {words[0]} with {reply!r}")
        return reply[1:]

    def add_followers(self) -> None:
        """Stores the two sets that REQUEST reads. They overlap by half."""
        self.call("SADD", "followers:a", *(f"user:{number}" for number in range(FOLLOWERS)))
        self.call("SADD", "followers:b", *(f"user:{2 * number}" for number in range(FOLLOWERS)))

    def load_command(self, per_second: int, seconds: float, seed: int, spike: int = 1) -> Command:
        return [*open_loop(self.port, per_second, seconds, seed), "--spike", str(spike), "--", *REQUEST]


def open_loop(port: int, per_second: int, seconds: float, seed: int) -> Command:
    """The load generator's command, but for its request."""
    flags = {"--port": port, "--rate": per_second, "--milliseconds": round(seconds * 1000), "--seed": seed}
    return [built("bench/sublet-redis-load"), *(str(word) for pair in flags.items() for word in pair)]


def _server_program(folder: Path) -> Path:
    if installed := shutil.which("redis-server"):
        return Path(installed)
    # Debian's redis-server package is a system service and a link to this program, which acts on the name it is given.
    multi_call = shutil.which("redis-check-rdb")
    if not multi_call:
        raise WorkloadError("redis-server is not installed: on Debian, the package redis-tools is enough")
    link = folder / "redis-server"
    link.symlink_to(multi_call)
    return link


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
