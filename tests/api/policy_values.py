"""Good and bad values for each field of a QoSPolicy."""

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
# The kinds of value are tried in full on one field each, and on the others only at their ends.
SHARE = (["0%", "100%"], ["100.01%"])
RATIO = (["1%", "100000%"], ["100000.01%"])
AN_HOUR = (["1h"], ["61m"])
A_DAY = (["24h"], ["25h"])
SWITCH = ([True], ["true"])
COUNT = ([1, 1000], [0, 1001])
MEMORY = ([0, 4096, "0", "1.5Gi", "512M", "64Ki", "999999Ti"], [-1, "-1Gi", "512m", "1GB", "", "99999999Ti"])


def words(*good):
    return list(good), ["other"]


def plugin(name, **own):
    common = {
        "enabled": SWITCH,
        "dryRun": SWITCH,
        "severity": words("soft", "hard"),
        "tolerance": A_DAY,
        "pause": AN_HOUR,
        "gracePeriod": A_DAY,
        "graceRule": words("atMost", "exactly", "podsOwn"),
        "order": words("leastWork", "largest", "priority", "busiest", "evictionPriority"),
        "victims": words("batch", "optedIn", "shared"),
        "highestPriority": ([-(2**31)], [2**31]),
    }
    # One template and one function serve all the plugins.
    tried = common if name == "reclaimedResources" else {key: (good[:1], []) for key, (good, _) in common.items()}
    return {f"eviction.{name}.{key}": values for key, values in (tried | own).items()}


ALONE = ([], ["50%"])  # An `until` needs its trigger.
USAGE = {"at": SHARE, "until": ALONE, "wholePercents": SWITCH}
LIMIT = {"enabled": SWITCH, "above": RATIO, "until": ALONE, "skipAtZero": SWITCH}
EVICTION = {
    "eviction.perMinute": COUNT,
    "eviction.ownerInterval": AN_HOUR,
    "eviction.conditionHold": AN_HOUR,
    "eviction.podAnnotations": SWITCH,
    "eviction.protected": ([], [True]),
    **{f"eviction.{name}.dryRun": SWITCH for name in ("memoryPressure", "memoryLimit")},
    **{f"eviction.{name}.tolerance": A_DAY for name in ("memoryPressure", "memoryLimit")},
    **plugin("memoryWatermark", minimum=MEMORY),
    **plugin("memoryStall", at=(["1%", "100%"], ["0%", "101%"]), services=COUNT),
    **plugin("batchMemoryUsage", **USAGE),
    **plugin("memoryUsage", **USAGE),
    **plugin("cpuUsage", **USAGE),
    **plugin("reclaimedResources", **{f"{of}.{key}": LIMIT[key] for of in ("cpu", "memory") for key in LIMIT}),
    **plugin("numaMemoryPressure", at=SHARE, until=ALONE),
    **plugin("numaLentMemory"),
    **plugin("numaUnplaced"),
    **plugin("rssOveruse", above=RATIO, request=words("any", "ordinary")),
    **plugin(
        "cpuStarvation",
        at=SHARE,
        until=ALONE,
        busy=SHARE,
        supply=words("available", "lendable"),
        evict=words("excess", "shortfall"),
    ),
}
BURST = {
    "mode": words("none", "kernel", "scale", "both"),
    "amount": (["0%", "10000%"], ["10001%"]),
    "ceiling": (["100%", "10000%"], ["99%"]),
    "budget": ([0, "24h", "unlimited"], ["25h", "forever", -1]),
}
MEMORY_QOS = {
    "enabled": SWITCH,
    **dict.fromkeys(("min", "low", "high", "reclaimAt", "reclaimStep"), SHARE),
    "oomGroup": words("unchanged", "process", "container", "pod", "class"),
}
CANARY = {"name": "a", "percent": "5%", "cpuBurst": {}}
DISK = {"device": "/dev/nvme0n1", "weight": 1000, "readBytes": "1Gi", "writeBytes": 1, "readOperations": 2}
RESERVED = {"numaNode": 0, "limits": {"memory": "1Gi"}}
TUNING = {
    **{f"{place}.{key}": BURST[key] for place in ("cpu.burst", "annotations.cpuBurst") for key in BURST},
    **{f"memory.qos.services.{key}": values for key, values in MEMORY_QOS.items()},
    **{
        f"{place}.{key}": (good[:1], [])
        for place in ("memory.qos.pinned", "memory.qos.batch", "memory.qos.system", "annotations.memoryQoS")
        for key, (good, _) in MEMORY_QOS.items()
    },
    "cpu.burst.nodeThreshold": SHARE,
    "cpu.burst.decayAfter": AN_HOUR,
    "memory.qos.enabled": SWITCH,
    "memory.qos.classBy": words("class", "koordinator"),
    "memory.qos.minCeiling": SHARE,
    "memory.qos.bestEffortHigh": SHARE,
    "annotations.use": words("bounded", "trusted", "ignored"),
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
    "system.minFree": SHARE,
    "system.watermarkScaleFactor": ([0, 10000], [-1, 10001]),
    "system.memcgReaper": (["unchanged", "enabled", "disabled"], [True]),
    "numa": (
        [
            {"memoryPolicy": "BestEffort", "topologyPolicy": "single-numa-node", "scope": "pod"},
            {"memoryPolicy": "None", "preferClosest": True, "keepBatchOut": False, "reservedMemory": []},
            {"reservedMemory": [RESERVED, {"numaNode": 63, "limits": {"memory": 4096}}]},
        ],
        [
            *({key: "other"} for key in ("memoryPolicy", "topologyPolicy", "scope", "preferClosest", "keepBatchOut")),
            {"reservedMemory": [RESERVED, RESERVED]},
            *({"reservedMemory": [{**RESERVED, "numaNode": number}]} for number in (None, -1, 64)),
            *({"reservedMemory": [{**RESERVED, "limits": {"memory": size}}]} for size in (0, "0Gi", "1GB")),
        ],
    ),
    "io": (
        [
            {"batch": [DISK, {"device": "*"}, {"device": "259:0", "writeOperations": 10**9}]},
            {"batch": []},
            {"cap": {"enabled": False, "minimum": "75%"}},
        ],
        [
            *({"cap": {"minimum": share}} for share in ("0%", "76%")),
            {"batch": [DISK, DISK]},
            *({"batch": [{"device": name}]} for name in (None, "sda", "/dev/../x", "/dev/", "0:0", "8:")),
            *(
                {"batch": [{**DISK, **change}]}
                for change in ({"weight": 0}, {"readOperations": 1}, {"readBytes": "1m"})
            ),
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
    ],
    [
        *({key: "a b"} for key in ("onboard", "resourceNames", "percent", "schedulerName", "priorityClassName")),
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
# For each field, the values that both accept and those that both refuse.
VALUES = {
    "nodeSelector": SELECTOR,
    "podSelector": SELECTOR,
    "namespaces": ([["a"], ["kube-system", "team-1"], ["a", "a"]], ["a", [], [""], ["a.b"], ["n" * 64], [["a"]]]),
    "priority": ([0, -(2**31), 2**31 - 1], [2**31, -(2**31) - 1, 1.5, "high", True]),
    "exempt": BOOLEAN,
    "drain": BOOLEAN,
    "nodeNames": ([["a"], ["a.b-c", "n" * 253]], ["a", [], [""], ["a b"], ["n" * 254]]),
    "classes.by": ([[], ["request", "label", "koordinatorLabel", "katalystAnnotation"]], ["label", ["other"]]),
    **EVICTION,
    **TUNING,
    "rollout": ROLLOUT,
    "admission": ([], [{}]),
    "latency": ([], [OBJECTIVES[0][0]]),
    "lending.keepRequests": ([], [True]),
    "processes.enabled": SWITCH,
    "memory.workingSets": SWITCH,
    "lending.enabled": SWITCH,
    **{f"lending.{of}Formula": words("forecast", "usage", "request", "maxUsageRequest") for of in ("cpu", "memory")},
    **{f"lending.{of}Ceiling": SHARE for of in ("cpu", "memory")},
    "lending.cpuReserve": ([0, "0", "1m", 4], [-1, "-1", "2Gi"]),
    "lending.memoryReserve": (["5Gi"], ["5g"]),
    "lending.cpuEvictionFloor": ([0, "4"], [-1]),
    "lending.memoryEvictionFloor": (["5Gi"], ["5g"]),
    "lending.average": AN_HOUR,
    "lending.warmUp": (["0s", "24h"], ["24h1s", "-1s"]),
    "lending.batchBy": words("class", "priorityBand"),
    "lending.resourceNames": ([["batch", "reclaimed"]], [[], ["other"]]),
    "cpu.suppress.by": words("none", "quota", "cpuset"),
    "cpu.suppress.threshold": SHARE,
    "cpu.suppress.minimum": SHARE,
    "lending.cpuMargin": MARGIN,
    "lending.memoryMargin": MARGIN,
    "cpu.batchPriority": (["idle", "weight", "unchanged"], ["Idle", "", 1]),
    "cpu.cap.enabled": BOOLEAN,
    "cpu.cap.serviceWait": (["1%", "100%", "0.991%"], ["0.99%", "0%", "100.01%", *NOT_PERCENT]),
    "cpu.cap.minimum": (
        [1, 4096, "10m", "9.1m", "4096000m", "0.5", ".5", "2.", "+2", " 2 ", "10000u", "10000000n", "1e3", "5E-1"],
        [0, -1, 4097, "9m", "4096001m", "4096.0001", "-1", "1k", "1Ki", "1M", "1e99", "1e", "m", "", "1 m", "two"],
    ),
    "memory.enabled": BOOLEAN,
    **{f"memory.{name}": THRESHOLD for name in THRESHOLDS},
    "memory.longestHold": (
        [0, "0", "0s", "10m", "600s", "9m60s", "500ms", "1.5s", ".5m", "5.s", "0.166h", "+1s", " 1s "],
        ["601s", "10m1ms", "0.167h", "0.16666h", *NOT_DURATION],
    ),
    "memory.kubeletEvictionSoft": ([*MEMORY[0], "0%", "7.5%", "50%", " 5 % "], [*MEMORY[1], "51%", "-1%", "%"]),
    "memory.gracePeriod": ([0, "0s", "1h", "59m60s", "30s1m"], ["1h1ms", "61m", *NOT_DURATION]),
}
POD_FIELDS = {
    "nodeSelector",
    "nodeNames",
    "eviction.protected",
    "lending.keepRequests",
    "latency",
    "podSelector",
    "namespaces",
    "priority",
    "exempt",
    "cpu.batchPriority",
    "memory.gracePeriod",
}
# What only a file may hold. Nothing goes the other way: an agent can read every policy that the server stores.
ONLY_IN_FILES = [
    ("hostWorkloads", [{"name": "backup", "class": "batch", "unit": "backup.service"}]),
    ("cpu.cap.minimum", 0.5),
    ("priority", "5"),
    ("memory.gracePeriod", "1.0005s"),
]
