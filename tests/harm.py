"""What the tests of limits that follow harm share.

A real disk's harm comes and goes with the machine. So the service here says that it is slow, through a latency
objective, exactly when a test wants it to be. The I/O, the limits and the agent are real.
"""

import os
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lab.host.cgroups import MIB
from lab.ports import LOOPBACK


def file_user(mode, *paths):
    return [sys.executable, "-I", "-S", Path(__file__).parent / "file_user.py", mode, *paths]


def uncached_file(path, mebibytes):
    with path.open("wb") as file:
        for _ in range(mebibytes):
            file.write(b"x" * MIB)
        file.flush()
        os.fsync(file)
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return path


def read_limits(group):
    """Reads a second, by disk."""
    if not group.is_v2:
        return {
            disk: int(limit)
            for disk, limit in map(str.split, group.read("blkio.throttle.read_iops_device").splitlines())
        }
    lines = (line.split() for line in group.read("io.max").splitlines())
    limits = {disk: dict(word.split("=") for word in words)["riops"] for disk, *words in lines}
    return {disk: int(limit) for disk, limit in limits.items() if limit != "max"}


def disk_marks(group):
    return [name for name in os.listxattr(group.folders["blkio"]) if name.startswith("user.sublet.io-")]


def harm_limits(agent, resource):
    return [limit for limit in agent.status()["harmLimits"] if limit["resource"] == resource]


def skipped(agent, words):
    return [skip for skip in agent.status()["skips"] if words in skip["reason"]]


class MetricsServer(ThreadingHTTPServer):
    """Serves `page()`, which is a status and a body. By default that is a latency of 1 s while `is_slow()`."""

    def __init__(self):
        super().__init__((LOOPBACK, 0), MetricsHandler)
        self.is_slow = lambda: False
        self.page = lambda: (200, f"took_seconds {1 if self.is_slow() else 0.001}\n")
        self.requests = []

    def objective(self, **more):
        return {"target": "10ms", "endpoint": {"port": self.server_port, "metric": "took_seconds"}, **more}


class MetricsHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        with suppress(OSError):  # The agent hangs up on a large page, and a cgroup can go while it is being read.
            status, body = self.server.page()
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def metrics_server():
    with MetricsServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
