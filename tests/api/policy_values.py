"""Good and bad values for each field of a QoSPolicy. The fields, and the ends of their ranges, come from its schema."""

import json
import re
from pathlib import Path

import yaml

SPEC = yaml.safe_load((Path(__file__).parents[2] / "deploy/chart/generated/qospolicy-spec.yaml").read_text())
THRESHOLDS = ("reclaimAt", "holdAt", "evictAt", "killAt")


def expression(operator, values=None, key="pool"):
    return {"matchExpressions": [{"key": key, "operator": operator, **({} if values is None else {"values": values})}]}


NOT_PERCENT = [50, 0.5, "50", "%", "", "half", "50%%", "5 0%", "5e1%", "-50%", "1.2.3%", True, ["50%"]]
NOT_DURATION = [10, "10", "", "s", "-1s", "1d", "5us", "5ns", "1 s", "1S", "1m 5s", "1m5", "9999999999h", False]
NOT_LABEL_KEY = ["", "a b", "-a", "a/", "/a", "a/b/c", "a_b/c", "n" * 64, f"{'p' * 254}/n"]
NOT_LABEL_VALUE = ["a b", "a/b", "a-", "v" * 64]
BOOLEAN = ([True, False], ["true", 1, {}])
MARGIN = (["0%", "100%", "12.5%", ".5%", "5.%", "+5%", " 5 % ", "007%"], ["100.001%", "-0.001%", "101%", *NOT_PERCENT])
THRESHOLD = (["10%", "99%", "9.991%", "87.25%"], ["9.99%", "99.001%", "0%", "100%", *NOT_PERCENT])
SELECTOR = (
    [
        {},
        {"matchLabels": {}},
        {"matchLabels": {"example.com/Pool_1": "a.b-C", "empty": ""}},
        {"matchLabels": {"a": "b"}, **expression("In", ["a", ""])},
        expression("NotIn", ["a"]),
        expression("Exists"),
        expression("DoesNotExist", []),
        expression("In", ["v" * 63], key=f"{'p' * 253}/{'n' * 63}"),
    ],
    [
        "pool=a",
        {"pool": "a"},
        {"matchLabels": ["a"]},
        {"matchLabels": {"pool": ["a"]}},
        {"matchExpressions": [{"key": "pool"}]},
        {"matchExpressions": [{"operator": "Exists"}]},
        expression("In"),
        expression("NotIn", []),
        expression("Exists", ["a"]),
        expression("Gt", ["1"]),
        expression("in", ["a"]),
        *(expression("Exists", key=key) for key in NOT_LABEL_KEY),
        *({"matchLabels": {key: "a"}} for key in NOT_LABEL_KEY),
        *(expression("In", [value]) for value in NOT_LABEL_VALUE),
        *({"matchLabels": {"pool": value}} for value in NOT_LABEL_VALUE),
    ],
)
MEMORY = ([0, 4096, "0", "1.5Gi", "512M", "64Ki", "999999Ti"], [-1, "-1Gi", "512m", "1GB", "", "99999999Ti"])
CANARY = {"name": "a", "percent": "5%", "cpuBurst": {}}
DISK = {"device": "/dev/nvme0n1", "weight": 1000, "readBytes": "1Gi", "writeBytes": 1, "readOperations": 2}
RESERVED = {"numaNode": 0, "limits": {"memory": "1Gi"}}
LISTS = {
    "canaries": (
        [
            [CANARY],
            [],
            [{**CANARY, "memoryQoS": {"low": "5%"}, "namespaces": ["a"], "podSelector": expression("Exists")}],
        ],
        [
            [CANARY, CANARY],
            [{**CANARY, "name": f"c{number}"} for number in range(9)],
            *([{**CANARY, key: None}] for key in CANARY),
            *([{**CANARY, **change}] for change in ({"name": "a b"}, {"percent": 5}, {"cpuBurst": {"mode": "on"}})),
        ],
    ),
    "numa.reservedMemory": (
        [[], [RESERVED, {"numaNode": 63, "limits": {"memory": 4096}}]],
        [
            [RESERVED, RESERVED],
            *([{**RESERVED, "numaNode": number}] for number in (None, -1, 64)),
            *([{**RESERVED, "limits": {"memory": size}}] for size in (0, "0Gi", "1GB")),
        ],
    ),
    "io.batch": (
        [[DISK, {"device": "*"}, {"device": "259:0", "writeOperations": 10**9}], []],
        [
            [DISK, DISK],
            *([{"device": name}] for name in (None, "sda", "/dev/../x", "/dev/", "0:0", "8:")),
            *([{**DISK, **change}] for change in ({"weight": 0}, {"readOperations": 1}, {"readBytes": "1m"})),
        ],
    ),
}
STEP = {"percent": "10%", "hold": "10m"}


def shares(*percents):
    return {"steps": [{**STEP, "percent": f"{each}%"} for each in percents]}


ROLLOUT = (
    [
        shares(0.001, 0.02, 99.99, 100),
        shares(*range(1, 11)),
        {"steps": [{**STEP, "hold": 0}], "by": "nodes", "tolerance": "1000%", "ignore": ["silence", "cpuStall"]},
        {"steps": [{**STEP, "hold": "168h"}], "by": "pods", "tolerance": "1%", "ignore": []},
    ],
    [
        {},
        *(shares(*each) for each in ([], [0], [101], [5, 5], [5, 4], [5.001, 5.002], ["x", 5], range(1, 12))),
        *({"steps": [{**STEP, **change}]} for change in ({"hold": None}, {"percent": None}, {"hold": "169h"})),
        *({**shares(5), **change} for change in ({"by": "zones"}, {"tolerance": "0%"}, {"ignore": ["all"]})),
    ],
)
ADMISSION = (
    [
        {},
        {"onboard": "byPriorityBand", "resourceNames": "reclaimed", "percent": "0%", "namespaceSelector": {}},
        {"onboard": "always", "cap": {"cpu": 20000, "memory": "1Ti"}, "schedulerName": "a.b", "priorityClassName": "a"},
        {"onboard": "never", "cap": {"cpu": "0"}, "labels": {"a.b/c": ""}, "annotations": {"a": "any text"}},
        {"whenFull": "wait", "overflowAfter": "24h", "ownerless": True, "weight": 1000, "defaultRequest": {"cpu": 0}},
    ],
    [
        *({key: "a b"} for key in ("onboard", "resourceNames", "percent", "schedulerName", "priorityClassName")),
        *(
            {key: value}
            for key, value in (("whenFull", "a"), ("overflowAfter", "25h"), ("weight", 0), ("ownerless", 2))
        ),
        *({"cap": cap} for cap in ({"cpu": "1Gi"}, {"cpu": -1}, {"memory": "1m"})),
        *({marks: {"a b": "c"}} for marks in ("labels", "annotations")),
        {"labels": {"a": "b c"}},
        {"namespaceSelector": expression("In")},
    ],
)
ENDPOINT = {"port": 9090, "metric": "took:seconds"}
QUERY = {"url": "https://[::1]:9090/prefix", "query": 'p99{pod="$pod"}'}
OBJECTIVES = (
    [
        {"target": "0.5ms", "endpoint": ENDPOINT},
        {"target": "1h", "window": "10m", "unit": "microseconds", "prometheus": QUERY},
        {"target": "1s", "endpoint": {**ENDPOINT, "path": "/m?name[]=a", "labels": {"a": "b c"}, "quantile": 0.9999}},
    ],
    [
        {"target": "1s"},
        {"target": "1s", "endpoint": ENDPOINT, "prometheus": QUERY},
        *({"target": target, "endpoint": ENDPOINT} for target in (None, 0, "0s", "0.0ms", "61m", 5)),
        *({"target": "1s", "endpoint": ENDPOINT, **change} for change in ({"window": "11m"}, {"unit": "ms"})),
        *(
            {"target": "1s", "endpoint": {**ENDPOINT, key: value}}
            for key, value in (("port", 0), ("path", "@evil/"), ("path", "/a b"), ("metric", "a{}"), ("quantile", 99))
        ),
        *(
            {"target": "1s", "prometheus": {**QUERY, key: value}}
            for key, value in (("url", "file:///etc"), ("url", "http://me:secret@host"), ("query", ""))
        ),
    ],
)
# Values with parts of their own, and each kind of value in full on a field or two.
IN_FULL = {
    "nodeSelector": SELECTOR,
    "podSelector": SELECTOR,
    "namespaces": ([["a"], ["kube-system", "team-1"], ["a", "a"]], ["a", [], [""], ["a.b"], ["n" * 64], [["a"]]]),
    "priority": ([0, -(2**31), 2**31 - 1], [2**31, -(2**31) - 1, 1.5, "high", True]),
    "exempt": BOOLEAN,
    "nodeNames": ([["a"], ["a.b-c", "n" * 253]], ["a", [], [""], ["a b"], ["n" * 254]]),
    **LISTS,
    "rollout": ROLLOUT,
    "admission": ([{}], []),
    "latency": (OBJECTIVES[0][:1], []),
    "lending.cpuReserve": ([0, "0", "1m", 4], [-1, "-1", "2Gi"]),
    "lending.cpuMargin": MARGIN,
    "cpu.batchPriority": (["idle", "weight", "unchanged"], ["Idle", "", 1]),
    "cpu.cap.serviceWait": (["1%", "100%", "0.991%"], ["0.99%", "0%", "100.01%", *NOT_PERCENT]),
    "cpu.cap.minimum": (
        [1, 4096, "10m", "9.1m", "4096000m", "0.5", ".5", "2.", "+2", " 2 ", "10000u", "10000000n", "1e3", "5E-1"],
        [0, -1, 4097, "9m", "4096001m", "4096.0001", "-1", "1k", "1Ki", "1M", "1e99", "1e", "m", "", "1 m", "two"],
    ),
    **{f"memory.{name}": THRESHOLD for name in THRESHOLDS},
    "memory.longestHold": (
        [0, "0", "0s", "10m", "600s", "9m60s", "500ms", "1.5s", ".5m", "5.s", "0.166h", "+1s", " 1s "],
        ["601s", "10m1ms", "0.167h", "0.16666h", *NOT_DURATION],
    ),
    "memory.kubeletEvictionSoft": ([*MEMORY[0], "0%", "7.5%", "50%", " 5 % "], [*MEMORY[1], "51%", "-1%", "%"]),
    "memory.gracePeriod": ([0, "0s", "1h", "59m60s", "30s1m"], ["1h1ms", "61m", *NOT_DURATION]),
}


def ends_of(field):
    """The values just within and just beyond what a field's schema allows. None for a kind not known here."""
    rule = field.get("x-kubernetes-validations", [{"rule": "", "message": ""}])[0]
    if "enum" in field:
        return field["enum"], ["other", True]
    if field.get("type") == "boolean":
        return [True, False], ["true"]
    if field.get("type") == "integer":
        return [field["minimum"], field["maximum"]], [field["minimum"] - 1, field["maximum"] + 1]
    if names := field.get("items", {}).get("enum"):
        good, bad = [names], [names[0], ["other"]]
        (bad if field.get("minItems") else good).append([])
        return good, bad
    if ends := re.match(r"write a percentage from (\S+)% to (\S+)%", rule["message"]):
        return [f"{ends[1]}%", f"{ends[2]}%"], [f"{float(ends[1]) - 0.01:.2f}%", f"{float(ends[2]) + 0.01:.2f}%"]
    if ends := re.match(r"write a duration from 0s to (\w+)", rule["message"]):
        return [0, ends[1], *re.findall(r"self == '(\w+)'", rule["rule"])], [f"{ends[1]}1s", "-1s", -1, "forever"]
    if ends := re.match(r"write an amount of CPU from (\w+) to (\d+)", rule["message"]):
        return [ends[1], int(ends[2])], [-1, "2Gi"]
    return MEMORY if rule["message"].startswith("write an amount of memory") else None


def settings_in(section, prefix=""):
    for name, field in section["properties"].items():
        if "properties" in field and prefix + name not in IN_FULL:
            yield from settings_in(field, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def values_for_each():
    """A field that repeats another but for its description, as those of the plugins do, gets one good value."""
    seen = set()
    for path, field in settings_in(SPEC):
        name = path.rpartition(".")[2]
        shape = (name, json.dumps({**field, "description": ""}))
        if name == "until":  # It needs its trigger.
            yield path, ([], ["50%"])
        elif values := IN_FULL.get(path) or ends_of(field):
            yield path, (values[0][:1], []) if shape in seen and path not in IN_FULL else values
        seen.add(shape)


def forbidden_with(advice):
    return {rule["fieldPath"][1:] for rule in SPEC["x-kubernetes-validations"] if advice in rule["message"]}


ONLY_FOR_NODES = forbidden_with("for a whole node")
ONLY_FOR_PODS = forbidden_with("for some pods")
# For each field, the values that both accept where it is allowed, and those that both refuse.
VALUES = dict(values_for_each())
# What only a file may hold. Nothing goes the other way: an agent can read every policy that the server stores.
ONLY_IN_FILES = [
    ("hostWorkloads", [{"name": "backup", "class": "batch", "unit": "backup.service"}]),
    ("cpu.cap.minimum", 0.5),
    ("priority", "5"),
    ("memory.gracePeriod", "1.0005s"),
]
