"""How does `sublet deschedule -f` scale from 500 nodes to Kubernetes' limit of 5,000?

Exits with 1 unless the larger takes at most 12 times as long, in under 400 MiB.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from bench import console
from bench.descheduler.fleet import fleet, fleet_policy
from lab.checkout import built
from lab.objects.api import Json

SIZES = (500, 5000)


def _fields_of(value: object) -> Json:
    if isinstance(value, list):
        return {
            f'k:{{"name":"{each["name"]}"}}': _fields_of(each)
            for each in value
            if isinstance(each, dict) and "name" in each
        }
    return {f"f:{key}": _fields_of(each) for key, each in value.items()} if isinstance(value, dict) else {}


def write_list(path: Path, nodes: int) -> None:
    """With the UID and the managed fields that an API server would add."""
    with path.open("w") as file:
        file.write('{"apiVersion":"v1","items":[')
        for number, each in enumerate(fleet(nodes)):
            managed = [{"manager": "bench", "operation": "Update", "fieldsV1": _fields_of(each)}]
            each["metadata"] = {**each["metadata"], "uid": str(uuid.UUID(int=number)), "managedFields": managed}
            file.write(("," if number else "") + json.dumps(each) + "\n")
        file.write('],"kind":"List"}\n')


def run(folder: Path, nodes: int) -> tuple[float, float, int]:
    """Seconds, peak MiB and evictions."""
    # A child's peak starts from its parent's size, so a small program stands between.
    meter = ["/usr/bin/time", "--format=%M", "--output=peak"]
    command: list[str | Path] = [
        *meter,
        built("sublet"),
        "deschedule",
        "--policy-config-file=policy.json",
        "-o",
        "json",
    ]
    began = time.monotonic()
    done = subprocess.run([*command, "-f", f"{nodes}.json"], cwd=folder, stdout=subprocess.PIPE, check=True)
    seconds = time.monotonic() - began
    return seconds, int((folder / "peak").read_text()) / 1024, len(json.loads(done.stdout)["evictions"])


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.descheduler.offline", description=__doc__)
    parser.add_argument("--rounds", type=console.count, default=5)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="sublet-") as name:
        folder = Path(name)
        (folder / "policy.json").write_text(json.dumps(fleet_policy(node_fit=True)))
        for nodes in SIZES:
            console.progress(f"writing {nodes} nodes")
            write_list(folder / f"{nodes}.json", nodes)
        rounds = [[run(folder, nodes) for nodes in SIZES] for _ in range(options.rounds)]
        rows = [
            {
                "Nodes": str(nodes),
                "MB of JSON": f"{(folder / f'{nodes}.json').stat().st_size / 1e6:.0f}",
                "Evictions": str(runs[0][2]),
                "Seconds": f"{statistics.median(each[0] for each in runs):.2f}",
                "Peak MiB": f"{max(each[1] for each in runs):.0f}",
            }
            for nodes, runs in zip(SIZES, zip(*rounds, strict=True), strict=True)
        ]
    print(console.table(rows), end="\n\n")
    ratios = sorted(large[0] / small[0] for small, large in rounds)
    met = statistics.median(ratios) <= 12 and max(large[1] for _, large in rounds) < 400
    spread = f"{ratios[0]:.1f} to {ratios[-1]:.1f}"
    return console.conclude({f"{statistics.median(ratios):.1f} times as long ({spread})": met})


if __name__ == "__main__":
    console.run_main(main)
