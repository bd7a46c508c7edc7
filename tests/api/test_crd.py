"""Keeps the CRDs, as a real API server enforces them, in step with the decoder in the binary."""

import json
import re

import pytest
import yaml

from lab.checkout import CHECKOUT
from lab.objects.api import CRDS, node_report, qos_policy
from lab.waiting import wait_for
from tests.api.policy_values import (
    ADMISSION,
    IN_FULL,
    OBJECTIVES,
    ONLY_FOR_NODES,
    ONLY_FOR_PODS,
    ONLY_IN_FILES,
    THRESHOLDS,
    VALUES,
)
from tests.cases.examples import EXAMPLES, objects_of
from tests.cases.planning import sublet

pytestmark = pytest.mark.optimised

NODE = (CHECKOUT / "examples/node.yaml").read_text()
GROUP = "/apis/sublet.io/v1alpha1"


@pytest.fixture(scope="module")
def cluster(cluster_with_crds):
    return cluster_with_crds


def schema_of(cluster, plural):
    crd = cluster.get(f"{CRDS}/{plural}.sublet.io")
    return crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]


def fields_in(schema, path=""):
    """Every field beneath a schema, by a path such as `nodeSelector.matchExpressions[].key`."""
    found = fields_in(schema["items"], f"{path}[]") if "items" in schema else {}
    for name, field in schema.get("properties", {}).items():
        below = f"{path}.{name}" if path else name
        found |= {below: field, **fields_in(field, below)}
    return found


def is_within(path, sections):
    return any(path == each or path.startswith((f"{each}.", f"{each}[")) for each in sections)


def spec_with(path, value):
    for name in reversed(path.split(".") if path else []):
        value = {name.removesuffix("[]"): [value] if name.endswith("[]") else value}
    return value


def policy(spec, name="trial"):
    return {**qos_policy(name), "spec": spec}


def decoder_refusal(document):
    given = f"{NODE}---\n{json.dumps(document)}\n"
    status, _, errors = sublet("plan", "-f", "-", given=given)
    assert status in (0, 1), errors
    return errors if status else ""


def server_refusal(cluster, document, plural="qospolicies"):
    status, reply = cluster.request("POST", f"{GROUP}/{plural}?dryRun=All&fieldValidation=Strict", document)
    assert status in (201, 400, 422), reply
    return "" if status == 201 else reply["message"]


def assert_verdicts(cluster, good, bad):
    wrong = []
    for documents, acceptable in ((good, True), (bad, False)):
        for document in documents:
            refusals = {"server": server_refusal(cluster, document), "decoder": decoder_refusal(document)}
            for judge, refusal in refusals.items():
                if bool(refusal) == acceptable:
                    wrong.append(f"{json.dumps(document)}: the {judge} says {refusal or 'yes'}")
    assert not wrong, "\n".join(wrong)


def test_the_crd_and_the_decoder_have_the_same_fields(cluster):
    spec = schema_of(cluster, "qospolicies")["properties"]["spec"]
    for path, field in {"": spec, **fields_in(spec)}.items():
        place, inner = (f"{path}[]", field["items"]) if "items" in field else (path, field)
        refusal = decoder_refusal(policy(spec_with(place, {"z" * 30: 1})))
        listed = re.search(r"zzz: unknown field; use (?:one of )?(.*)", refusal)
        known = set(listed[1].split(", ")) if listed else set()
        assert known - {"hostWorkloads"} == set(inner.get("properties", {})), path


def test_every_field_has_values_to_try(cluster):
    fields = fields_in(schema_of(cluster, "qospolicies")["properties"]["spec"])
    leaves = [path for path, field in fields.items() if "properties" not in field]
    assert [path for path in leaves if not is_within(path, VALUES)] == []


@pytest.mark.parametrize("path", VALUES)
def test_a_value_gets_the_same_verdict_from_both(cluster, path):
    good, bad = ([spec_with(path, value) for value in values] for values in VALUES[path])
    if path in ONLY_FOR_PODS:
        good, bad = (
            [{**spec, "podSelector": {}} for spec in good],
            [*good, *({**spec, "podSelector": {}} for spec in bad)],
        )
    unset = [spec_with(path, None)] if path in IN_FULL else []
    assert_verdicts(cluster, map(policy, good + unset), map(policy, bad))


@pytest.mark.parametrize(
    ("path", "trigger", "good", "bad"),
    [
        ("memoryUsage", "at", "49%", "51%"),
        ("reclaimedResources.cpu", "above", "49%", "51%"),
        ("cpuStarvation", "at", "51%", "49%"),
    ],
)
def test_both_keep_until_on_its_side_of_the_trigger(cluster, path, trigger, good, bad):
    def until(value):
        return policy(spec_with(f"eviction.{path}", {trigger: "50%", "until": value}))

    assert_verdicts(cluster, [until(good), until("50%")], [until(bad)])


def test_both_keep_the_thresholds_in_order(cluster):
    pairs = [(early, late) for at, early in enumerate(THRESHOLDS) for late in THRESHOLDS[at + 1 :]]

    def each_pair(first, second):
        return [policy({"memory": {early: first, late: second}}) for early, late in pairs]

    assert_verdicts(cluster, each_pair("50%", "50.0%") + each_pair("9.995%", "60%"), each_pair("50.01%", "50%"))


@pytest.mark.parametrize("scope", [{"podSelector": {}}, {"namespaces": ["jobs"]}])
def test_both_keep_node_settings_out_of_a_pod_scoped_policy(cluster, scope):
    samples = {path: good[0] for path, (good, _) in VALUES.items() if good}
    # Beneath a plugin, one field stands for all.
    samples = {
        path: samples[path]
        for path in samples
        if not re.fullmatch(r"(eviction|memory.qos|annotations)\.\w+\.(?!dryRun).*", path)
    }
    scoped = {path: policy({**spec_with(path, value), **scope}) for path, value in samples.items()}
    misplaced = [scoped.pop(path) for path in samples if is_within(path, ONLY_FOR_NODES)]
    assert {"cpu.batchPriority", *ONLY_FOR_PODS} < scoped.keys() and len(misplaced) > len(scoped)
    assert_verdicts(cluster, scoped.values(), misplaced)


def test_both_keep_admission_to_new_pods(cluster):
    good, bad = ([policy({"namespaces": ["jobs"], "admission": each}) for each in values] for values in ADMISSION)
    misplaced = [
        {"podSelector": {}, "admission": {"cap": {}}},
        {"podSelector": {}, "admission": {"weight": 2}},
        {"podSelector": {}, "nodeSelector": {}, "admission": {}},
        {"podSelector": {}, "nodeNames": ["a"], "admission": {}},
    ]
    assert_verdicts(cluster, good, [*bad, *map(policy, misplaced)])


def test_both_check_a_latency_objective(cluster):
    good, bad = ([policy({"podSelector": {}, "latency": each}) for each in values] for values in OBJECTIVES)
    assert_verdicts(cluster, good, bad)


def test_both_check_the_name(cluster):
    good, bad = ["a", "pool-1.example", "n" * 63], ["n" * 64, "-a", "a b"]
    assert_verdicts(cluster, [policy({}, name) for name in good], [policy({}, name) for name in bad])


def test_the_server_accepts_the_examples(cluster):
    for_clusters = set(EXAMPLES.glob("*.yaml")) - {EXAMPLES / "database-host.yaml", EXAMPLES / "node.yaml"}
    made = cluster.kubectl("create", "--dry-run=server", "--validate=strict", *(f"-f{path}" for path in for_clusters))
    assert (len(made.stdout.splitlines()), made.stderr) == (sum(len(objects_of(path)) for path in for_clusters), "")


def test_the_manual_names_every_field(cluster):
    rows = re.findall(r"(?m)^(?:\||#+) `(\S+)`", (CHECKOUT / "docs/reference/policy.md").read_text())
    assert set(rows) == {"hostWorkloads", *fields_in(schema_of(cluster, "qospolicies")["properties"]["spec"])}


@pytest.mark.parametrize(("path", "value"), ONLY_IN_FILES)
def test_the_server_is_stricter_in_a_few_known_ways(cluster, path, value):
    document = policy(spec_with(path, value))
    assert path in server_refusal(cluster, document)
    assert decoder_refusal(document) == ""


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ({"memory": {"holdAt": "80%", "evictAt": "high"}}, r"spec.memory.evictAt: .*from 10% to 99%"),
        ({"memory": {"holdAt": "80%", "killAt": "70%"}}, r"spec.memory.killAt: .*below holdAt"),
        ({"memory": {"gracePeriod": 10}}, r'spec.memory.gracePeriod: .*like "500ms"'),
        ({"namespaces": ["jobs"], "cpu": {"cap": {"enabled": False}}}, r"spec.cpu.cap: .*for a whole node"),
    ],
)
def test_a_refusal_names_the_field_and_says_what_to_write(cluster, spec, advice):
    refusal = server_refusal(cluster, policy(spec))
    assert re.search(advice, refusal) and refusal.count("spec.") == 1, refusal


@pytest.mark.parametrize(
    ("plural", "part"), [("qospolicies", "spec"), ("qospolicies", "status"), ("nodereports", "status")]
)
def test_every_field_is_described_and_none_has_a_default(cluster, plural, part):
    fields = fields_in(schema_of(cluster, plural)["properties"][part])
    assert len(fields) > 15
    assert [path for path, field in fields.items() if "default" in field or not field.get("description")] == []


def test_the_defaults_that_the_descriptions_give_are_the_real_ones(cluster):
    fields = fields_in(schema_of(cluster, "qospolicies")["properties"]["spec"])
    defaults = yaml.safe_load((CHECKOUT / "examples/default.yaml").read_text())["spec"]

    def check(path, value):
        if isinstance(value, dict):
            for name, inner in value.items():
                check(f"{path}.{name}", inner)
        else:
            word = str(value).lower()
            assert re.search(rf"default is {word}\.|{word}, the default", fields[path]["description"]), path

    for section in ("lending", "cpu", "memory", "eviction"):
        check(section, defaults[section])


def test_kubectl_explains_and_lists_policies(cluster):
    explain = ("explain", "qospolicy.spec.memory.evictAt")
    assert "batch pods are evicted" in wait_for("the schema", lambda: cluster.kubectl(*explain, check=False).stdout)
    cluster.create(f"{GROUP}/qospolicies", policy({"priority": 7, "exempt": False, "drain": True}, "listed"))
    header, row = (line.split() for line in cluster.kubectl("get", "qospolicies").stdout.splitlines())
    assert header == ["NAME", "PRIORITY", "NODES", "EXEMPT", "DRAIN", "AGE", "PHASE", "STEP", "MESSAGE"]
    assert row[:4] == ["listed", "7", "false", "true"]


def test_a_full_report_is_stored_whole_and_listed(cluster):
    setting = {"name": "cpu.idle", "state": "Replaced", "targets": 3, "reason": "the kernel has no cpu.idle"}
    status = {
        "state": "Active",
        "agentVersion": "0.1.0",
        "cgroupMode": "v2",
        "cgroupDriver": "systemd",
        "policies": ["default"],
        "policyErrors": ["next: spec.numa: unknown field"],
        "cpuMilli": {"lendable": 1500, "advertised": 2000, "requested": 2000},
        "memoryBytes": {"lendable": 2**41, "advertised": 2**41, "requested": 2**40},
        "summary": {
            "cpu": {"lendable": "1500m", "requested": "2", "free": "0"},
            "memory": {"lendable": "2Ti", "requested": "1.5Ti", "free": "512Gi"},
        },
        "batchPods": 3,
        "changedValues": 12,
        "settings": [setting] * 32,
    }
    for bad in ({"state": "Busy"}, {"settings": [setting] * 33}, {"settings": [{**setting, "state": "Done"}]}):
        assert server_refusal(cluster, node_report("worker", **bad), "nodereports")
    assert cluster.create(f"{GROUP}/nodereports", node_report("worker", **status))["status"] == status

    row = cluster.kubectl("get", "nodereports", "--no-headers", "--output=wide").stdout.split()
    assert row[:9] == ["worker", "Active", "1500m", "2", "0", "2Ti", "1.5Ti", "512Gi", "3"]
    assert row[10:] == ['["default"]', "12", "v2", "systemd", "0.1.0"]
