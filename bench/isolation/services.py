"""The services whose latency is measured. Each runs under an open-loop load, so a request's time counts from when it
was due."""

import base64
import json
import os
import shutil
import signal
import socket
import subprocess
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from bench.files import drop_cache
from bench.redis import REQUEST, Redis, free_port, open_loop
from bench.workload import Launcher, Workload, WorkloadError
from lab.host.cgroups import Command
from lab.waiting import PATIENCE_SECONDS, wait_for

NOBODY = 65534
# A service that has run for long has read its files more than once.
WARM_AND_EXEC = 'for _ in 1 2; do find "$1" -type f -exec cat {} + >/dev/null; done; shift; exec "$@"'


class Service(ABC):
    """What it keeps between runs lies in `data`, which is on a disk. A run's own files go in a `folder`."""

    name: str
    requests_per_second: int
    request_mib: int

    def __init__(self, data: Path) -> None:
        self.data = data / self.name
        self._port = 0
        # The share of all CPUs that it uses alone, with its load, once that has been measured.
        self.cpu = 0.0

    @abstractmethod
    def start(self, launch: Launcher, folder: Path) -> Workload:
        """Returns once it answers."""

    @abstractmethod
    def request(self) -> Command:
        """The load generator's last arguments."""

    def load(self, seconds: float, skipped: float, seed: int, _folder: Path) -> Command:
        """It prints a line as it starts, and one as it ends."""
        command = open_loop(self._port, self.requests_per_second, seconds, seed)
        return [*command, "--skip", str(round(skipped * 1000)), *self.request()]

    def latencies_micros(self, last_line: str, _folder: Path) -> list[int]:
        return list(json.loads(last_line)["latenciesMicros"])

    def stop(self, _server: Workload) -> None:  # noqa: B027 (most have nothing to save)
        """Leaves its data fit for the next run."""


class RedisService(Service):
    """Computes, and reads no file."""

    name, requests_per_second, request_mib = "redis", 1500, 64

    def start(self, launch: Launcher, folder: Path) -> Workload:
        redis = Redis(launch, folder)
        redis.add_followers()
        self._port = redis.port
        return redis.workload

    def request(self) -> Command:
        return ["--", *REQUEST]


class PostgresReads(Service):
    """pgbench's lookups in 450 MB of tables, most of which lie in the page cache and not in its own 128 MB."""

    name, requests_per_second, request_mib = "postgres-read", 1500, 768
    script = "select-only"
    SCALE = 30

    def __init__(self, data: Path) -> None:
        super().__init__(data)
        found = shutil.which("postgres") or max(Path("/usr/lib/postgresql").glob("*/bin/postgres"), default=None)
        if not found:
            raise WorkloadError("PostgreSQL is not installed: on Debian, install the package postgresql")
        self._programs = Path(found).resolve().parent
        self._measured_from = 0.0
        self.data.mkdir()
        # It refuses to run as root.
        self._as_user = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] * (os.geteuid() == 0)
        if self._as_user:
            os.chown(self.data, NOBODY, NOBODY)
        self._run("initdb", "--auth=trust", "--username=postgres", self.data)
        self._port = free_port()
        with subprocess.Popen(self._server(), stderr=subprocess.DEVNULL, cwd="/") as server:
            try:
                wait_for("PostgreSQL to answer", self._answers)
                self._run("pgbench", *self._address(), "--initialize", f"--scale={self.SCALE}", "postgres")
            finally:
                server.send_signal(signal.SIGINT)

    def _run(self, program: str, *arguments: str | Path) -> None:
        command: Command = [*self._as_user, self._programs / program, *arguments]
        done = subprocess.run(command, check=False, capture_output=True, text=True, cwd="/")
        if done.returncode != 0:
            raise WorkloadError(f"{program} failed: {done.stderr.strip()}")

    def _server(self) -> Command:
        options = [f"--port={self._port}", "--listen_addresses=127.0.0.1", "--unix_socket_directories="]
        return [*self._as_user, self._programs / "postgres", "-D", self.data, *options, "--log_min_messages=fatal"]

    def _address(self) -> list[str]:
        return ["--host=127.0.0.1", f"--port={self._port}", "--username=postgres"]

    def _answers(self) -> bool:
        return subprocess.run([self._programs / "pg_isready", "--quiet", *self._address()], check=False).returncode == 0

    def start(self, launch: Launcher, _folder: Path) -> Workload:
        drop_cache(self.data)
        self._port = free_port()
        server = Workload("postgres", launch, ["sh", "-c", WARM_AND_EXEC, "sh", self.data / "base", *self._server()])
        server.release()
        wait_for("PostgreSQL to answer", self._answers)
        return server

    def request(self) -> Command:
        return [
            "--builtin",
            self.script,
            "--protocol=prepared",
            "--no-vacuum",
            "--client=4",
            *self._address(),
            "postgres",
        ]

    def load(self, seconds: float, skipped: float, seed: int, folder: Path) -> Command:
        self._measured_from = skipped
        flags = [f"--rate={self.requests_per_second}", f"--time={round(seconds)}", f"--random-seed={seed}", "--log"]
        pgbench: Command = [self._programs / "pgbench", *flags, f"--log-prefix={folder}/log", *self.request()]
        return ["sh", "-c", 'echo loading && "$@" >/dev/null && echo done', "sh", *pgbench]

    def latencies_micros(self, _last_line: str, folder: Path) -> list[int]:
        # client transaction microseconds script end_seconds end_microseconds lag
        rows = [list(map(int, line.split())) for log in folder.glob("log.*") for line in log.read_text().splitlines()]
        due = [row[4] * 1_000_000 + row[5] - row[2] for row in rows]
        first = min(due) + self._measured_from * 1_000_000
        return [row[2] for row, at in zip(rows, due, strict=True) if at >= first]

    def stop(self, server: Workload) -> None:
        os.kill(server.pid, signal.SIGINT)
        server.process.wait(PATIENCE_SECONDS)


class PostgresCommits(PostgresReads):
    """The same tables, with an update and a synchronous commit in each transaction."""

    name, requests_per_second = "postgres-commit", 200
    script = "simple-update"


class Nginx(Service):
    """Serves 256 MiB of files from the page cache."""

    name, requests_per_second, request_mib = "nginx", 1500, 384
    PAGES, PAGE_KIB = 8192, 32

    def __init__(self, data: Path) -> None:
        super().__init__(data)
        self.data.mkdir()
        for number in range(self.PAGES):
            (self.data / str(number)).write_bytes(os.urandom(self.PAGE_KIB << 10))

    def start(self, launch: Launcher, folder: Path) -> Workload:
        drop_cache(self.data)
        self._port = free_port()
        temporary = "".join(
            f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {temporary} "
            f"keepalive_requests 100000000; server {{ listen 127.0.0.1:{self._port}; root {self.data}; }} }}"
        )
        command: Command = [_installed("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]
        server = Workload("nginx", launch, ["sh", "-c", WARM_AND_EXEC, "sh", self.data, *command])
        server.release()
        wait_for("nginx to listen", lambda: _listens(self._port))
        return server

    def request(self) -> Command:
        return ["--http", str(self.PAGES), "--", "GET /{} HTTP/1.1\r\nHost: bench\r\n\r\n"]


class Etcd(Service):
    """Each request is a put, which it syncs to its log."""

    name, requests_per_second, request_mib = "etcd", 150, 256

    def start(self, launch: Launcher, _folder: Path) -> Workload:
        shutil.rmtree(self.data, ignore_errors=True)
        self._port = free_port()
        clients, peers = f"http://127.0.0.1:{self._port}", f"http://127.0.0.1:{free_port()}"
        flags = [f"--{flag}-client-urls={clients}" for flag in ("listen", "advertise")]
        flags += [f"--{flag}-peer-urls={peers}" for flag in ("listen", "initial-advertise")]
        flags += [f"--initial-cluster=default={peers}", f"--data-dir={self.data}"]
        server = Workload("etcd", launch, ["sh", "-c", 'exec "$@" 2>/dev/null', "sh", _installed("etcd"), *flags])
        server.release()

        def is_healthy() -> bool:
            with suppress(OSError), build_opener(ProxyHandler({})).open(f"{clients}/health", timeout=5) as reply:
                return b"true" in reply.read()
            return False

        wait_for("etcd to be healthy", is_healthy)
        return server

    def request(self) -> Command:
        body = json.dumps({"key": "a2V5", "value": base64.b64encode(bytes(768)).decode()})
        head = f"POST /v3/kv/put HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n"
        return ["--http", "1", "--", head + body]


SERVICES: dict[str, type[Service]] = {each.name: each for each in (RedisService, PostgresReads, PostgresCommits)}
# Nothing in sublet was tuned on these.
UNTUNED_SERVICES: dict[str, type[Service]] = {each.name: each for each in (Nginx, Etcd)}


def _installed(program: str) -> str:
    if path := shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin"):
        return path
    raise WorkloadError(f"{program} is not installed")


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
