"""What the benchmarks' commands share: arguments, progress on stderr, tables, and an orderly end."""

import argparse
import math
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import NoReturn

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def seconds(text: str) -> float:
    if not math.isfinite(float(text)) or float(text) < 0.1:
        raise argparse.ArgumentTypeError("must be at least 0.1")
    return float(text)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def table(rows: Sequence[dict[str, str]]) -> str:
    """Markdown that also reads well in a terminal. The keys are the headings; the first column is the row's name."""
    widths = [max(len(heading), *(len(row[heading]) for row in rows)) for heading in rows[0]]

    def line(cells: Sequence[str]) -> str:
        padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
        return f"| {' | '.join(padded)} |"

    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    return "\n".join(map(line, [list(rows[0]), rule, *(list(row.values()) for row in rows)]))


def conclude(verdicts: Mapping[str, bool]) -> bool:
    """Says of each target whether it was met, and returns whether all were."""
    for target, met in verdicts.items():
        print(f"{'Met' if met else 'MISSED'}: {target}")
    return all(verdicts.values())


def run_main(main: Callable[[], bool]) -> NoReturn:
    """Exits with 0 if `main` returns true, 1 if false, 2 if it could not measure, and 128 + N after signal N."""
    for number in ENDING_SIGNALS:
        signal.signal(number, _unwind)
    try:
        sys.exit(0 if main() else 1)
    except (RuntimeError, OSError) as error:
        progress(f"error: {error}")
        sys.exit(2)


def _unwind(number: int, _frame: FrameType | None) -> NoReturn:
    for ending in ENDING_SIGNALS:
        signal.signal(ending, signal.SIG_IGN)  # A second Ctrl-C must not cut the clean-up short.
    sys.exit(128 + number)
