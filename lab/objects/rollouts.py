"""Who a rollout draws, and the reports that agents would write of it."""

import itertools
import random
from collections.abc import Sequence

from lab.cluster.api_client import ApiClient
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, RECLAIMED_CPU, RECLAIMED_MEMORY, REPORTS, Json, node_report
from lab.objects.manifests import ago

_WORD = 2**64 - 1


def place_of(trial: str, name: str) -> int:
    """In basis points. docs/how-to/roll-out.md gives the formula."""
    value = 0xCBF29CE484222325
    for byte in f"{trial}/{name}".encode():
        value = (value ^ byte) * 0x100000001B3 & _WORD
    for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        value = (value ^ value >> 33) * factor & _WORD
    return (value ^ value >> 33) % 10_000


def pod_names(stem: str, count: int, trials: Sequence[str], percent: int, drawn: bool) -> list[str]:
    """Of the namespace `default`, that all the trials draw at that share, or that none does."""
    names = (f"{stem}-{number}" for number in itertools.count())
    fits = (n for n in names if all((place_of(t, f"default/{n}") < percent * 100) == drawn for t in trials))
    return list(itertools.islice(fits, count))


def group(members: int, luck: random.Random, growth: float = 1, **hits: int) -> Json:
    """Services that lost about 1% of their time to each cause, and now lose `growth` times that to memory."""

    def lost(times: float) -> Json:
        before = [round(1000 * luck.lognormvariate(0, 0.3)) for _ in range(members)]
        pairs = [(each, round(each * times**0.5 * luck.lognormvariate(0, 0.03))) for each in before]
        return {
            "known": [sum(b**i * d**j for b, d in pairs) for i, j in ((0, 0), (1, 0), (0, 1), (2, 0), (0, 2), (1, 1))]
        }

    return {"members": members, "throttling": lost(1), "cpuStall": lost(1), "memoryStall": lost(growth), **hits}


def report(node: str, **status: object) -> Json:
    """Of a node that lends, whose agent promises no heartbeat."""

    def amounts(unit: int) -> Json:
        sizes = {"capacity": 8, "reserved": 6, "used": 2, "lendable": 4, "lent": 1, "advertised": 4, "requested": 3}
        return {name: size * unit for name, size in sizes.items()}

    usual = {"state": "Active", "cpuMilli": amounts(1000), "memoryBytes": amounts(2**30), "heartbeat": {"time": ago(0)}}
    return node_report(node, **usual | status)


def add_lender(api: ApiClient, node: str) -> None:
    """A Node that lends without end, and its report. It has room for no pod, so the scheduler leaves all Pending."""
    lent = {BATCH_CPU: "1G", RECLAIMED_CPU: "1G", BATCH_MEMORY: "1Pi", RECLAIMED_MEMORY: "1Pi"}
    amounts = {**lent, "example.com/gpu": "1", "pods": "0"}
    api.create("/api/v1/nodes", {"metadata": {"name": node}, "status": {"capacity": amounts, "allocatable": amounts}})
    api.apply(REPORTS, report(node), "sublet")
