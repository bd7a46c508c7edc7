"""What a running process has used."""

import re
from pathlib import Path

from lab.host.cgroups import Cgroup


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def memory_mib(pid: int, field: str) -> float:
    return int(re.findall(rf"{field}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def memory_with_helpers_mib(pid: int, group: Cgroup, field: str) -> float:
    """The rest of its cgroup, such as a watchdog, runs the same code and so adds only what is not from files."""
    return memory_mib(pid, field) + sum(memory_mib(helper, "RssAnon") for helper in group.pids() - {pid})
