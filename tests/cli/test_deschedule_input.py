"""The descheduler's policy file, its flags, and the files that it plans from."""

import json
import re

import pytest
import yaml

from lab.objects.manifests import node, pod, policy, replicas
from lab.objects.random_cluster import STRATEGIES, random_cluster
from tests.cases.descheduling import EVERY_POD, NODES, cycle, deschedule, evicted
from tests.cases.planning import sublet

LOW = {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}}
ALL = policy({"DefaultEvictor": {"nodeFit": True}, **STRATEGIES})
OBJECTS = random_cluster(1, budgets=True)
# Past 4 MiB a file is read as a stream.
BALLAST = [
    {"kind": "ConfigMap", "metadata": {"name": f"c{each}"}, "data": {"text": 'x\\"]}é' * 20_000}} for each in range(36)
]


def refusal(given, objects=NODES, *flags):
    status, output, errors = deschedule(given, objects, *flags)
    assert (status, output) == (1, "")
    return errors


def test_every_fault_of_a_policy_is_named_with_its_line():
    text = """\
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
maxNoOfPodsToEvictPerNodes: 3
profiles:
  - name: main
    pluginConfig:
      - name: PodLifeTime
        args: {MaxPodLifeTimeSeconds: 60, states: [Runing]}
      - name: RemoveDuplicates
    plugins:
      deschedule:
        enabled: [PodLifeTime, RemoveDuplicates, RemoveFailedPods]
"""
    assert refusal(text).replace("sublet: policy.yaml:", "").splitlines() == [
        '3:1: maxNoOfPodsToEvictPerNodes: unknown field; did you mean "maxNoOfPodsToEvictPerNode"?',
        "8:16: profiles[0].pluginConfig[0].args.MaxPodLifeTimeSeconds: unknown field; "
        'did you mean "maxPodLifeTimeSeconds"?',
        '8:52: profiles[0].pluginConfig[0].args.states[0]: "Runing" is not known; did you mean "Running"?',
        "12:32: profiles[0].plugins.deschedule.enabled[1]: RemoveDuplicates is not a deschedule plugin; "
        "enable it under balance",
        "12:50: profiles[0].plugins.deschedule.enabled[2]: RemoveFailedPods is not in pluginConfig; "
        'add "- name: RemoveFailedPods" there',
    ]


@pytest.mark.parametrize(
    ("plugin", "arguments", "words"),
    [
        ("PodLifeTime", {}, "args: it would match every pod"),
        ("PodLifeTime", {"conditions": [{}]}, "conditions[0]: it would match every pod"),
        ("RemovePodsHavingTooManyRestarts", {"podRestartThreshold": 0}, "podRestartThreshold: found"),
        ("RemovePodsViolatingNodeAffinity", {"nodeAffinityType": ["required"]}, "nodeAffinityType[0]"),
        ("RemovePodsViolatingNodeTaints", {"includedTaints": ["a"], "excludedTaints": ["b"]}, "not both"),
        (
            "RemoveDuplicates",
            {"namespaces": {"include": ["a"], "exclude": ["b"]}},
            "namespaces: give include or exclude",
        ),
        ("LowNodeUtilization", {**LOW, "thresholds": {"cpu": 60}}, "thresholds.cpu: above its upper threshold"),
        ("LowNodeUtilization", {**LOW, "thresholds": {"cpu": "20%"}}, 'found "20%"; write a plain number'),
        (
            "LowNodeUtilization",
            {**LOW, "targetThresholds": {"cpu": 50, "pods": 101}},
            "targetThresholds.pods: out of range",
        ),
        ("LowNodeUtilization", {**LOW, "evictableNamespaces": {"include": ["a"]}}, "takes only exclude"),
        (
            "LowNodeUtilization",
            {**LOW, "metricsUtilization": {"metricsServer": True}},
            "metricsProviders: LowNodeUtilization needs a provider",
        ),
        ("HighNodeUtilization", {}, "thresholds: missing"),
        ("DefaultEvictor", {"priorityThreshold": {"value": 1, "name": "x"}}, "give value or name"),
        ("DefaultEvictor", {"priorityThreshold": {"value": 2_000_000_001}}, "priorityThreshold.value"),
        ("DefaultEvictor", {"priorityThreshold": {"name": "gold"}}, 'the PriorityClass "gold" does not exist'),
        ("DefaultEvictor", {"podProtections": {"extraEnabled": ["DaemonSetPods"]}}, "extraEnabled[0]"),
        ("DefaultEvictor", {"podProtections": {"extraEnabled": ["PodsWithPVC"] * 2}}, "given twice"),
        (
            "DefaultEvictor",
            {"podProtections": {"extraEnabled": ["PodsWithPVC"]}, "evictDaemonSetPods": True},
            "beside podProtections",
        ),
        ("DefaultEvictor", {"nodeSelector": "a in b"}, "is not a selector"),
    ],
)
def test_a_wrong_argument_is_refused(plugin, arguments, words):
    assert re.search(rf"policy\.yaml:\d+:.*{re.escape(words)}", refusal(policy({plugin: arguments})))


def test_an_older_version_is_refused_and_a_disabled_list_is_pointed_out():
    assert 'apiVersion: "descheduler/v1alpha1" is not known' in refusal({**ALL, "apiVersion": "descheduler/v1alpha1"})
    given = policy(EVERY_POD)
    given["profiles"][0]["plugins"]["balance"]["disabled"] = ["RemoveDuplicates"]
    assert "disabled[0]: disabled lists have no effect" in deschedule(given, NODES)[2]


def test_the_command_line_of_the_kubernetes_descheduler_is_taken():
    flags = [
        "--v=3",
        "-v",
        "4",
        "--dry-run=true",
        "--leader-elect=false",
        "--descheduling-interval=5m",
        "--secure-port=0",
    ]
    flags += [
        "--logging-format",
        "json",
        "--enable-http2=false",
        "--client-connection-qps=2.5",
        "--feature-gates=AllBeta=True",
        "--descheduling-interval=1m",
        "--kubeconfig=",
        "--cert-dir=",
    ]
    status, output, errors = deschedule(policy(EVERY_POD), [*NODES, pod("web", "a")], *flags)
    assert (status, output.splitlines()[0]) == (0, "Would evict 1 pod.")
    assert errors == "sublet: --logging-format has no effect\nsublet: --enable-http2 has no effect\n"


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--feature-gates=Fast=true", "--feature-gates"),
        ("--descheduling-interval=5", "has no unit"),
        ("--leader-elect-lease-duration=5s", "must exceed the renew deadline"),
        ("--explain=web", "--explain"),
    ],
)
def test_a_wrong_flag_is_refused(flag, words):
    assert words in refusal(policy(EVERY_POD), NODES, flag)


@pytest.mark.parametrize("flag", ["--explain=", "--filename=", "--dry-run="])
def test_an_unset_variable_does_not_turn_a_plan_into_a_real_run(flag):
    assert deschedule(policy(EVERY_POD), NODES, flag, "-v=1") == (2, "", f"sublet: {flag} has no value\n")


def as_list(objects, **options):
    return json.dumps({"apiVersion": "v1", "items": objects, "kind": "List"}, ensure_ascii=False, **options)


FORMS = {
    "JSON between comments and separators": lambda objects: "\n# {\n---\n".join(map(json.dumps, objects)).encode(),
    "YAML files with a BOM each": lambda objects: "".join(
        "\ufeff---\n" + yaml.dump(each, Dumper=yaml.CSafeDumper) for each in objects
    ).encode(),
    "a BOM and CRLF": lambda objects: as_list(objects, indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda objects: as_list(objects).encode("utf-16"),
    "objects in a row": lambda objects: "\n".join(map(json.dumps, objects)).encode(),
    "a typed list": lambda objects: (
        as_list([each for each in objects if each["kind"] != "Pod"])
        + json.dumps(
            {"kind": "PodList", "items": [{**each, "kind": None} for each in objects if each["kind"] == "Pod"]}
        )
    ).encode(),
    "a YAML List with anchors": lambda objects: yaml.dump(
        {"items": objects, "kind": "List"}, Dumper=yaml.CSafeDumper
    ).encode(),
    "YAML documents in UTF-16": lambda objects: yaml.dump_all([None, *objects], Dumper=yaml.CSafeDumper).encode(
        "utf-16"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_and_order_of_a_large_input_gives_the_same_plan(form, tmp_path):
    (tmp_path / "cluster").write_bytes(FORMS[form]([*OBJECTS[:20:-1], *BALLAST, *OBJECTS[:21]]))
    flags = ["--policy-config-file=-", "-f", tmp_path / "cluster", "-o", "json"]
    status, output, errors = sublet("deschedule", *flags, given=json.dumps(ALL))
    assert status == 0, errors
    assert json.loads(output) == cycle(ALL, OBJECTS)
    assert json.loads(output)["evictions"]


@pytest.mark.parametrize("ballast", [[], BALLAST], ids=["small", "large"])
def test_an_incomplete_or_damaged_list_evicts_nobody(ballast):
    objects = [*ballast, *NODES, *replicas("web", "aaa")]
    text = as_list(objects, indent=1)
    assert re.search(r"<stdin>:\d+", refusal(policy(EVERY_POD), text[: text.rindex("},") + 1]))
    assert "one page of a longer list" in refusal(
        policy(EVERY_POD), json.dumps({"kind": "List", "items": objects, "metadata": {"continue": "x"}})
    )
    lines = "\n".join(map(json.dumps, [*objects, pod("odd", "a", "lots")]))
    assert re.search(
        rf'<stdin>:{len(objects) + 1}:\d+: spec.containers\[0\].resources.requests.cpu: "lots"',
        refusal(policy(EVERY_POD), lines),
    )


def test_another_groups_node_is_no_node():
    volume_node = {**node("b"), "apiVersion": "storage.example.com/v1"}
    assert evicted(policy(EVERY_POD), [node("a"), volume_node, pod("web", "a")]) == []
    assert "has no Node" in refusal(policy(EVERY_POD), [volume_node])


def test_a_name_cannot_drive_the_terminal():
    output = deschedule(policy(EVERY_POD), [*NODES, pod("web\x1b[2J", "a")])[1]
    assert "web" in output
    assert "\x1b" not in output
