"""Do unedited Jobs all complete on nodes whose lendable amount swings, and how much of their work is lent?

The API server, the scheduler, the Job controller and two replicas of sublet's controller are real. The nodes are
simulated. Every few seconds, one loses most of what it lends and evicts what no longer fits. Half of the Jobs have
backoffLimit: 0, a fifth restart in place, and a fifth exit with 0 when they are told to stop.

With `roomy`, the other nodes can always lend enough for all the work. With `short`, they cannot. There, a tenth of
the Jobs also select a pool whose only lender takes no pod, for a reason that the webhook does not see, so their pods
wait out the deadline. The leader is killed halfway through each run.

Exits with 1 unless every Job completes its work, no pod waits more than 30 s past its deadline, and with room for all,
80% of the work is done on batch resources.
"""

import argparse
import contextlib
import random
import time
from collections import Counter
from dataclasses import dataclass

from bench import console
from lab.cluster.agent import install_chart
from lab.cluster.control_plane import Cluster
from lab.cluster.controller import running_controller
from lab.cluster.simulated_nodes import Run, SimulatedNodes, job, outcome_of
from lab.objects.api import POLICIES, Json, qos_policy
from lab.waiting import wait_for

SPACE = "jobs"
JOBS = f"/apis/batch/v1/namespaces/{SPACE}/jobs"
NODES = 10
DEADLINE_SECONDS = 60  # The default.
LENDABLE = {"roomy": 16_000, "short": 3_500}  # Millicores on a node, at its best.
BETWEEN_JOBS = 0.25
BETWEEN_SWINGS = 3.0


@dataclass(frozen=True)
class Outcome:
    name: str
    ends: Counter[str | None]
    runs: list[Run]
    seconds: float

    @property
    def evictions(self) -> int:
        return sum(run.is_evicted for run in self.runs)

    @property
    def jobs_done(self) -> int:
        """Those of which some pod ran its whole time, whatever the Job's status says."""
        return len({run.pod["metadata"]["labels"]["job-name"] for run in self.runs if run.has_finished})

    @property
    def longest_wait(self) -> float:
        """From when a Job is first without a running pod until it has one, the Job controller's delays included."""
        since: dict[str, float] = {}
        waits = []
        for run in sorted(self.runs, key=lambda each: each.created):
            name = run.pod["metadata"]["labels"]["job-name"]
            since.setdefault(name, run.created)
            if run.started and run.ended:
                waits.append(run.started - since[name])
                since[name] = run.ended
        return max(waits)

    @property
    def longest_until_replaced(self) -> float:
        """sublet's own part of that."""
        replaced = (run for run in self.runs if run.note("sublet.io/replace-with"))
        return max((run.ended - run.created for run in replaced if run.ended), default=0)

    def work(self, *, lent: bool, finished: bool) -> float:
        chosen = (run for run in self.runs if bool(run.batch_cpu) == lent and run.has_finished == finished)
        return sum(float(run.note("cores")) * (run.ended - run.started) for run in chosen if run.started and run.ended)

    @property
    def lent_share(self) -> float:
        """Of the work that was finished."""
        lent = self.work(lent=True, finished=True)
        return lent / (lent + self.work(lent=False, finished=True))


def any_job(number: int, luck: random.Random) -> Json:
    millicores = luck.choice([250, 500, 500, 1000, 2000])
    notes = {"seconds": str(luck.randint(10, 30)), "cores": str(millicores / 1000)}
    if luck.random() < 0.2:
        notes["exit-on-term"] = "0"
    restart = "OnFailure" if luck.random() < 0.2 else "Never"
    return job(f"job-{number}", millicores, restart, notes, backoffLimit=luck.choice([0, 6]))


def take_back(nodes: SimulatedNodes, name: str, millicores: int) -> None:
    nodes.lend(name, millicores)
    batch = sorted((run for run in nodes.running(name) if run.batch_cpu), key=lambda run: run.created)
    while sum(run.batch_cpu for run in batch) > millicores:
        nodes.evict(batch.pop())
    nodes.lend(name, millicores)


def measure(name: str, count: int) -> Outcome:
    luck = random.Random(count)
    with Cluster(scheduler=True, controller_manager=True) as cluster, contextlib.ExitStack() as stack:
        install_chart(cluster, "--set", "controller.replicas=0,nodeSelector.no=where")
        cluster.kubectl("create", "namespace", SPACE)
        nodes = SimulatedNodes(cluster)
        for number in range(NODES):
            nodes.add(f"node-{number}", LENDABLE[name], cpu="8", pool="usual")
        swinging = list(nodes.names)
        if name == "short":
            nodes.add("plain", 0, cpu="64", pool="blocked")
            nodes.add("no-slots", 64_000, pool="blocked")
            cluster.patch("/api/v1/nodes/no-slots/status", {"status": {"allocatable": {"pods": "0"}}})
        stack.enter_context(nodes.alive())
        cluster.apply(POLICIES, qos_policy("jobs", namespaces=[SPACE], admission={"onboard": "always"}))
        leader, _ = (stack.enter_context(running_controller(cluster)) for _ in range(2))
        leader.await_calm()
        trial = ("POST", f"{JOBS}?dryRun=All", job("trial"))
        wait_for("the webhook", lambda: "podFailurePolicy" in cluster.request(*trial)[1].get("spec", {}))

        began = time.monotonic()
        low, made, swings = nodes.names[0], 0, 0
        ends: Counter[str | None] = Counter({None: count})
        while ends[None] and (lasted := time.monotonic() - began) < count * BETWEEN_JOBS + 600:
            if made < count and lasted >= made * BETWEEN_JOBS:
                written = any_job(made, luck)
                pool = "blocked" if name == "short" and made % 10 == 0 else "usual"
                written["spec"]["template"]["spec"]["nodeSelector"] = {"pool": pool}
                cluster.create(JOBS, written)
                made += 1
                if made == count // 2:
                    cluster.webhook_ports.remove(leader.webhook_port)
                    stack.callback(cluster.webhook_ports.append, leader.webhook_port)
                    leader.kill()
            elif lasted >= swings * BETWEEN_SWINGS:
                swings += 1
                nodes.lend(low, LENDABLE[name])
                low = luck.choice(swinging)
                take_back(nodes, low, LENDABLE[name] // 16)
                if made == count:
                    ends = Counter(map(outcome_of, cluster.get(JOBS)["items"]))
            else:
                time.sleep(0.02)
        return Outcome(name, ends, list(nodes.runs.values()), time.monotonic() - began)


def row(outcome: Outcome) -> dict[str, str]:
    return {
        "Lendable": outcome.name,
        "Complete": str(outcome.ends["Complete"]),
        "Failed": str(outcome.ends["Failed"]),
        "Ran to their end": str(outcome.jobs_done),
        "Evictions": str(outcome.evictions),
        "Replaced while waiting": str(sum(bool(run.note("sublet.io/replace-with")) for run in outcome.runs)),
        "Longest that such a pod waited, s": f"{outcome.longest_until_replaced:.0f}",
        "Longest wait, s": f"{outcome.longest_wait:.0f}",
        "Work on batch resources": f"{outcome.lent_share:.0%}",
        "Core-seconds lost": f"{outcome.work(lent=True, finished=False):.0f}",
        "Seconds": f"{outcome.seconds:.0f}",
    }


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.controller.jobs", description=__doc__)
    parser.add_argument("--jobs", type=console.count, default=500, help="how many are created")
    parser.add_argument("--lendable", nargs="+", choices=LENDABLE, default=list(LENDABLE), help="a run for each")
    options = parser.parse_args()

    outcomes = []
    for name in options.lendable:
        console.progress(f"running {options.jobs} Jobs, with {name} nodes")
        outcomes.append(measure(name, options.jobs))
    print(console.table([row(outcome) for outcome in outcomes]), end="\n\n")
    verdicts: dict[str, bool] = {}
    for each in outcomes:
        verdicts |= {
            f"{each.name}: every Job completes its work": each.ends["Complete"] == each.jobs_done == options.jobs,
            f"{each.name}: through 2 evictions for every 5 Jobs": each.evictions >= options.jobs * 0.4,
            f"{each.name}: none waits over 30 s past its deadline": each.longest_wait <= DEADLINE_SECONDS + 30,
        }
        if each.name == "roomy":
            verdicts["roomy: 80% of the work is on batch resources"] = each.lent_share >= 0.8
    return console.conclude(verdicts)


if __name__ == "__main__":
    console.run_main(main)
