"""A sublet that runs until it is told to stop. Any other death is an error."""

import signal
import subprocess
from pathlib import Path
from typing import Any

from lab.waiting import PATIENCE_SECONDS

DIE_WITH_PARENT = ("setpriv", "--pdeathsig", "KILL")


class DaemonError(RuntimeError):
    """It died unasked, did not stop cleanly, or a sanitizer spoke. The message holds its log."""


class Daemon:
    process: "subprocess.Popen[Any]"

    def __init__(self, log_path: Path) -> None:
        self._log_path = log_path
        self._should_run = False

    def log(self) -> str:
        """What it and its predecessors have printed."""
        return self._log_path.read_text() if self._log_path.exists() else ""

    def stop(self) -> None:
        """Sends SIGTERM, unless it has been ended already."""
        self._end(signal.SIGTERM, 0)

    def kill(self) -> None:
        """`kill -9`, which spares an agent's watchdog."""
        self._end(signal.SIGKILL, -signal.SIGKILL)

    def await_exit(self) -> int:
        """The status of one that is meant to end by itself."""
        status: int = self.process.wait(PATIENCE_SECONDS)
        self._should_run = False
        return status

    def close(self) -> None:
        self.stop()
        if any(words in self.log() for words in ("Sanitizer", "runtime error")):
            raise DaemonError(f"a sanitizer found a fault:\n{self.log()}")

    def _adopt(self, process: "subprocess.Popen[Any]") -> None:
        if self._should_run:
            raise DaemonError(f"the process before this one was never ended:\n{self.log()}")
        self.process, self._should_run = process, True

    def _check_alive(self) -> None:
        if self.process.poll() is not None:
            raise DaemonError(f"it died unasked, with status {self.await_exit()}:\n{self.log()}")

    def _end(self, number: signal.Signals, wanted: int) -> None:
        if not self._should_run:
            return
        self._check_alive()
        self.process.send_signal(number)
        if (status := self.await_exit()) != wanted:
            raise DaemonError(f"it ended with status {status} after {number.name}:\n{self.log()}")
