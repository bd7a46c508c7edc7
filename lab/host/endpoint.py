"""The metrics and health pages of a sublet on loopback."""

import contextlib
import http.client

from lab.ports import LOOPBACK
from lab.waiting import PATIENCE_SECONDS, wait_for


class Endpoint:
    port: int

    def page(self, path: str) -> tuple[int, str]:
        with contextlib.closing(http.client.HTTPConnection(LOOPBACK, self.port, PATIENCE_SECONDS)) as connection:
            connection.request("GET", path)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def await_ready(self, seconds: float = PATIENCE_SECONDS) -> None:
        def is_ready() -> bool:
            with contextlib.suppress(ConnectionRefusedError):
                return self.page("/readyz")[0] == 200
            return False

        wait_for("it to be ready", is_ready, seconds, seen=lambda: self.page("/readyz")[1])

    def metrics(self) -> dict[str, float]:
        """By the series, as it is printed."""
        lines = (line.rpartition(" ") for line in self.page("/metrics")[1].splitlines() if not line.startswith("#"))
        return {series: float(value) for series, _, value in lines}
