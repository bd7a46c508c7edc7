"""Waiting for a condition, and never for a fixed time."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Long enough for an emulated guest. Only a failure waits it out.
PATIENCE_SECONDS = 60.0


def wait_for(
    what: str,
    probe: Callable[[], T | None],
    seconds: float = PATIENCE_SECONDS,
    longest_pause: float = 0.25,
    seen: Callable[[], object] | None = None,
) -> T:
    """Polls until `probe` gives something true, and returns that. The pauses grow, since probes cost CPU.

    A failure ends with what `seen` gives.
    """
    began = time.monotonic()
    while not (result := probe()):
        waited = time.monotonic() - began
        if waited > seconds:
            raise TimeoutError(f"waited {seconds:g} s for {what}" + (f": {seen()}" if seen else ""))
        time.sleep(min(0.02 + waited / 10, longest_pause))
    return result
