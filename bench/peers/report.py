"""The tables of the peers' benchmark, and its verdicts."""

from collections.abc import Sequence
from statistics import fmean, median

from bench import console
from bench.peers.surge import RATES_MIB_PER_SECOND
from lab.objects.api import Json

TIMES_LESS_CPU = 20
TIMES_LESS_MEMORY = 8
TIMES_SOONER = 5

Verdicts = dict[str, bool]


def _spread(values: Sequence[float], digits: int = 0) -> str:
    return f"{median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def _fraction(what: str, ours: float, theirs: float, wanted: int) -> Verdicts:
    return {
        f"{what}: 1/{wanted} wanted, and {ours:.1f} is 1/{theirs / ours:.1f} of {theirs:.1f}": ours * wanted <= theirs
    }


def _reaction(trials: Json) -> Verdicts:
    ended = {name: [trial["ended"] * 1000 for trial in each] for name, each in trials.items()}
    rows = [
        {
            "Contender": name,
            "Trials": str(len(each)),
            "First action, ms": _spread([trial["first"] * 1000 for trial in each]),
            "Victim's end, ms": _spread(ended[name]),
        }
        for name, each in trials.items()
    ]
    print(console.table(rows), end="\n\n")
    ours = ended.pop("sublet")
    if not ended:
        return {}
    return _fraction("median ms to the victim's end", median(ours), min(map(median, ended.values())), TIMES_SOONER)


def _surge(trials: Json) -> Verdicts:
    rows = []
    verdicts = {"no kernel kill in a surge": not any(trial["kills"] for trial in trials["sublet"])}
    for rate in RATES_MIB_PER_SECOND:
        at_rate = {name: [trial for trial in each if trial["rate"] == rate] for name, each in trials.items()}
        rows += [
            {
                "Contender": name,
                "MiB/s": str(rate),
                "Batch pods lost": ", ".join(str(trial["lost"]) for trial in each),
                "Kernel kills": ", ".join(str(trial["kills"]) for trial in each),
                "Service survived": f"{sum(trial['survived'] for trial in each)} of {len(each)}",
            }
            for name, each in at_rate.items()
        ]
        lost = {name: fmean(trial["lost"] for trial in each) for name, each in at_rate.items()}
        if len(lost) > 1:
            verdicts[f"no more pods lost than under any peer, at {rate} MiB/s"] = lost["sublet"] == min(lost.values())
    print(console.table(rows), end="\n\n")
    return verdicts


def _cost(results: Json) -> Verdicts:
    def figures(name: str, key: str) -> list[float]:
        return [window[key] for window in results[name]]

    rows = [
        {
            "Agent": name,
            "Millicores": _spread(figures(name, "millicores"), 1),
            "Times the floor": f"{fmean(figures(name, 'millicores')) / results['floor']:.1f}",
            "Resident MiB": _spread(figures(name, "resident"), 1),
            "Not from files, MiB": _spread(figures(name, "anonymous"), 1),
        }
        for name in ("sublet", "koordlet")
        if name in results
    ]
    print(console.table(rows), end=f"\nThe floor is {results['floor']:.1f} millicores.\n\n")
    if "koordlet" not in results:
        return {}
    cpu, memory = ([fmean(figures(name, key)) for name in ("sublet", "koordlet")] for key in ("millicores", "resident"))
    return {
        **_fraction("mean millicores", cpu[0], cpu[1], TIMES_LESS_CPU),
        **_fraction("mean MiB resident", memory[0], memory[1], TIMES_LESS_MEMORY),
    }


def show(results: Json) -> bool:
    """Prints it all, and returns whether every target was met."""
    verdicts: Verdicts = {}
    for measure, present in {"reaction": _reaction, "surge": _surge, "cost": _cost}.items():
        if measure in results:
            verdicts |= present(results[measure])
    return console.conclude(verdicts)
