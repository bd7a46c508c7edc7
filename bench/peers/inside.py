"""The half that runs in the guest. It takes its orders as one JSON argument, and prints the results as JSON."""

import json
import secrets
import sys
from contextlib import AbstractContextManager, ExitStack, nullcontext

from bench.peers import contenders, cost, reaction, surge
from bench.peers.contenders import Contender
from bench.peers.koordlet import koordlet
from bench.peers.stage import THRESHOLD_PERCENT, RealStage, Stage, StandInStage, stand_in_stage
from lab.guest.cluster import CREDENTIALS, HostsCluster
from lab.objects.api import Json

# By default sublet acts before its threshold too, which would leave nothing to time.
ALL_AT_THE_THRESHOLD = {"memory": dict.fromkeys(("reclaimAt", "holdAt", "evictAt"), f"{THRESHOLD_PERCENT}%")}


def _running(name: str, stage: Stage, measure: str) -> AbstractContextManager[Contender]:
    if not isinstance(stage, StandInStage):
        return nullcontext(contenders.kubelet(stage))
    if name == "sublet":
        return contenders.sublet(stage, ALL_AT_THE_THRESHOLD if measure == "reaction" else {})
    return {"koordlet": koordlet, "oomd": contenders.oomd}[name](stage)


def _under_pressure(cluster: HostsCluster, measure: str, name: str, trials: int) -> list[Json]:
    with ExitStack() as stack:
        stage: Stage = (
            RealStage(cluster) if name == "kubelet" else stack.enter_context(stand_in_stage(cluster, _new_name()))
        )
        service = stage.start_service()
        stack.callback(stage.remove, service)
        contender = stack.enter_context(_running(name, stage, measure))
        run = reaction.measure if measure == "reaction" else surge.measure
        return run(stage, contender, service, trials)


def _new_name() -> str:
    return f"node-{secrets.token_hex(3)}"


def main(orders: Json) -> object:
    with HostsCluster() as cluster:
        if orders["measure"] != "cost":
            return _under_pressure(cluster, orders["measure"], orders["contender"], orders["trials"])
        with stand_in_stage(cluster, _new_name(), pooled=False) as stage:
            return cost.measure(stage, orders["contenders"], orders["pods"], orders["windows"])


if __name__ == "__main__":
    if not CREDENTIALS.exists():
        sys.exit("This runs only in the guest. Use python3 -m bench.peers.")
    print(json.dumps(main(json.loads(sys.argv[1]))))
