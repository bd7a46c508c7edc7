"""A throwaway Prometheus on loopback."""

import contextlib
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

from lab.cluster.binaries import find
from lab.host.daemon import DIE_WITH_PARENT
from lab.host.endpoint import Endpoint
from lab.objects.api import Json
from lab.ports import LOOPBACK, reserve_port
from lab.waiting import wait_for


class Prometheus(Endpoint):
    def __init__(self, port: int) -> None:
        self.port = port

    def ask(self, path: str, **parameters: str | float) -> Json:
        status, text = self.page(f"/api/v1/{path}?{urlencode(parameters)}")
        if status != 200:
            raise RuntimeError(f"Prometheus answered {path} {parameters} with {status}: {text}")
        return dict(json.loads(text)["data"])

    def query(self, expression: str) -> list[tuple[dict[str, str], float]]:
        """Each series' labels and value."""
        return [(each["metric"], float(each["value"][1])) for each in self.ask("query", query=expression)["result"]]

    def firing(self) -> dict[str, Json]:
        alerts = self.ask("alerts")["alerts"]
        return {each["labels"]["alertname"]: each for each in alerts if each["state"] == "firing"}


@contextlib.contextmanager
def running_prometheus(folder: Path, config: Json) -> Iterator[Prometheus]:
    """A ready one. It takes about five seconds more to begin scraping."""
    (folder / "prometheus.yml").write_text(json.dumps(config))
    with reserve_port() as reservation:
        prometheus = Prometheus(reservation.getsockname()[1])
        address = f"--web.listen-address={LOOPBACK}:{prometheus.port}"
        flags = [address, "--config.file=prometheus.yml", "--storage.tsdb.path=data", "--log.level=warn"]

        def is_ready() -> bool:
            if server.poll() is not None:
                raise RuntimeError(f"Prometheus exited with status {server.returncode}")
            with contextlib.suppress(OSError):
                return prometheus.page("/-/ready")[0] == 200
            return False

        with subprocess.Popen([*DIE_WITH_PARENT, find("prometheus"), *flags], cwd=folder) as server:
            try:
                wait_for("Prometheus", is_ready)
                yield prometheus
            finally:
                server.kill()
