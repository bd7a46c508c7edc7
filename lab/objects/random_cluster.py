"""Small seeded clusters in which every strategy of the descheduler has something to do."""

import random

from lab.objects import manifests
from lab.objects.api import Json
from lab.objects.manifests import ANTI_AFFINITY, PREFERRED, REQUIRED, SPREAD, ZONE, container_status

APPS = 12
UTILIZATION = {"thresholds": {"cpu": 25, "pods": 25}, "targetThresholds": {"cpu": 45, "pods": 45}}
STRATEGIES: dict[str, Json] = {
    "PodLifeTime": {"states": ["Pending", "CrashLoopBackOff", "Failed"]},
    "RemoveFailedPods": {"minPodLifetimeSeconds": 0, "exitCodes": [137]},
    "RemovePodsHavingTooManyRestarts": {"podRestartThreshold": 20},
    "RemovePodsViolatingNodeTaints": {},
    "RemovePodsViolatingNodeAffinity": {"nodeAffinityType": [REQUIRED, PREFERRED]},
    ANTI_AFFINITY: {},
    "RemoveDuplicates": {},
    SPREAD: {},
    "LowNodeUtilization": UTILIZATION,
    "HighNodeUtilization": {"thresholds": {"cpu": 20}},
}


def _rules(chance: random.Random, app: str) -> Json:
    """What an app's pods have in common."""
    rules: Json = {}
    affinities = [manifests.shuns(app), manifests.needs("disk", "In", "ssd"), manifests.prefers(ZONE, "zone-0")]
    if affinity := chance.choice([*affinities, None, None, None]):
        rules["affinity"] = affinity
    elif chance.random() < 0.6:
        rules["topologySpreadConstraints"] = [manifests.spread(app, maxSkew=chance.choice([1, 1, 2]))]
    if chance.random() < 0.3:
        rules["tolerations"] = [{"key": "dedicated", "operator": "Exists"}]
    if chance.random() < 0.15:
        rules["volumes"] = [{"name": "scratch", "emptyDir": {}}]
    return rules


def _status(chance: random.Random) -> Json:
    unready = {"conditions": [{"type": "Ready", "status": "False"}]}
    looping = container_status({"waiting": {"reason": "CrashLoopBackOff"}}, chance.randrange(40))
    ended = container_status({"terminated": {"reason": "Error", "exitCode": chance.choice([1, 137])}})
    statuses: list[Json] = [
        {"containerStatuses": [container_status(restarts=chance.randrange(24))]},
        {**unready, "containerStatuses": [looping]},
        {**unready, "phase": "Failed", "containerStatuses": [ended]},
        {**unready, "phase": "Pending"},
    ]
    return chance.choices(statuses, [20, 2, 2, 1])[0]


def random_cluster(seed: int, budgets: bool) -> list[Json]:
    """No two pods have the same priority, so that few choices are ties."""
    chance = random.Random(seed)
    names = [f"node-{number}" for number in range(chance.randint(5, 9))]
    objects: list[Json] = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}]
    for number, name in enumerate(names):
        labels = {ZONE: f"zone-{number % 3}", "disk": chance.choice(["ssd", "hdd"])}
        taints = [manifests.taint("dedicated")] if chance.random() < 0.2 else []
        objects.append(manifests.node(name, chance.choice(["8", "12"]), labels, taints=taints))
    weights = [chance.random() ** 2 + 0.03 for _ in names]
    priorities = chance.sample(range(1, 1000), 8 * APPS)
    for app in (f"app{number}" for number in range(APPS)):
        rules, cpu = _rules(chance, app), f"{chance.choice([100, 250, 400, 700])}m"
        for number, on in enumerate(chance.choices(names, weights, k=chance.randint(1, 8))):
            priority = priorities.pop()
            header = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass"}
            objects.append({**header, "metadata": {"name": f"p{priority}"}, "value": priority})
            spec = {**rules, "priorityClassName": f"p{priority}", "priority": priority}
            objects.append(
                manifests.merged(manifests.pod(f"{app}-{number}", on, cpu, status=_status(chance)), {"spec": spec})
            )
        if budgets:
            objects += [
                manifests.budget(app, chance.randrange(3), f"{app}-{copy}")
                for copy in range(chance.choice([0, 0, 1, 1, 1, 2]))
            ]
    return sorted(objects, key=lambda each: each["kind"] == "Pod")
