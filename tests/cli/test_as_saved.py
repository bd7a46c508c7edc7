"""Every reader of users' files gives the same result however the file was saved, or names what is wrong with it."""

import functools
import itertools
import json
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from lab.checkout import built
from lab.objects.api import qos_policy
from tests.cases.examples import EXAMPLES, objects_of
from tests.cases.objects import CHECKPOINT, GIB, admin_qos, document, node, pod, slo_config
from tests.cases.planning import plan_of, text_of, written

NODE, DEFAULT = EXAMPLES / "node.yaml", EXAMPLES / "default.yaml"
MACHINE, KUBELET, PODS = (EXAMPLES / f"numa/{name}.yaml" for name in ("machine", "kubelet", "pods"))
RULES, CLUSTER = EXAMPLES / "descheduler/policy.yaml", EXAMPLES / "descheduler/cluster.yaml"
TRACE = "time,pod,cpu,memory,cpu_request\n1800000000,web,1.5,10Gi,4\n1800000300,web,2,11Gi,4\n"
HWLOC = """<?xml version="1.0" encoding="UTF-8"?>
<topology version="2.0">
  <!-- café -->
  <object type="NUMANode" os_index="0" cpuset="0x0000000f" local_memory="34359738368"/>
</topology>
"""
KUBECONFIG = {
    "kind": "Config",
    "current-context": "lab",
    "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "me"}}],
    "clusters": [{"name": "lab", "cluster": {"server": "https://127.0.0.1:1"}}],
    "users": [{"name": "me", "user": {"tokenFile": "./no-token"}}],
}


def numa(**files):
    given = {"machine_info": MACHINE, "kubelet_config": KUBELET, "filename": PODS, **files}
    return ["numa", "plan", *(f"--{name.replace('_', '-')}={file}" for name, file in given.items())]


# The command, the content of its file "given", and words that show it was read.
OF_OBJECTS = {
    "plan": (["plan", "-fgiven"], objects_of(NODE) + objects_of(DEFAULT), "Lendable: 9400m CPU, 7.2Gi memory"),
    "convert, Koordinator": (
        ["convert", "-fgiven"],
        [slo_config(colocation={"enable": True, "cpuReclaimThresholdPercent": 70})],
        "cpuMargin: 30%",
    ),
    "convert, Katalyst": (
        ["convert", "-fgiven"],
        [
            admin_qos(
                lending={"reservedResourceForAllocate": {"memory": "3Gi"}},
                eviction={"reclaimedResourcesEvictionConfig": {"gracePeriod": 45}},
            )
        ],
        "memoryReserve: 3Gi",
    ),
    # A fault that quotes what was read stops it before it starts.
    "agent": (
        ["agent", "--standalone", "--dry-run", "--state-dir=state", "--policy=given"],
        [qos_policy("mine", memory={"holdAt": "80%", "killAt": "70%"}, eviction={"perMinute": 10})],
        "70% is below holdAt (80%)",
    ),
    "deschedule's policy": (
        ["deschedule", "--policy-config-file=given", f"-f{CLUSTER}"],
        objects_of(RULES),
        "Would evict 1 pod",
    ),
    "deschedule's cluster": (
        ["deschedule", f"--policy-config-file={RULES}", "-fgiven"],
        objects_of(CLUSTER)[0]["items"],
        "Would evict 1 pod",
    ),
    "numa's kubelet": (numa(kubelet_config="given"), objects_of(KUBELET), "with 11Gi free"),
    "numa's pods": (numa(filename="given"), objects_of(PODS), "with 11Gi free"),
    "replay's policy": (
        ["replay", "--trace=trace", "-fgiven", "-ojson"],
        [*objects_of(NODE)[:1], qos_policy("mine", lending={"memoryReserve": "3Gi", "cpuMargin": "15%"})],
        '"margin": "15%"',
    ),
}
OF_DOCUMENTS = {
    "numa's machine": (numa(machine_info="given"), objects_of(MACHINE), "with 11Gi free"),
    "numa's checkpoint": ([*numa(checkpoint="given"), "-ojson"], [json.loads(CHECKPOINT)], str(11 * GIB - 512)),
    "kubeconfig": (["rollout", "status", "--kubeconfig=given"], [KUBECONFIG], "no-token: No such file"),
}
OF_TEXT = {
    "replay's trace": (["replay", "--trace=given", f"-f{NODE}", "-ojson"], TRACE, '"peakUse": 2000'),
    "numa's hwloc": (numa(machine_info="given"), HWLOC, "shop/db"),
}
READERS = OF_OBJECTS | OF_DOCUMENTS | OF_TEXT


def as_text(content):
    return content if isinstance(content, str) else text_of(content)


def as_list(objects):
    return {"apiVersion": "v1", "items": objects, "kind": "List"}


def in_flow_style(value, scalar=json.dumps, wrap=str):
    if isinstance(value, dict):
        return wrap("{" + ", ".join(f'"{k}": {in_flow_style(v, scalar, wrap)}' for k, v in value.items()) + "}")
    if isinstance(value, list):
        return "[" + ", ".join(in_flow_style(each, scalar, wrap) for each in value) + "]"
    return scalar(value)


def with_merges(objects):
    numbers = itertools.count()

    def merged(text):
        number = next(numbers)
        return f"{{<<: [&a{number} {text}, *a{number}]}}"

    return "".join(f"--- {in_flow_style(each, wrap=merged)}\n" for each in objects)


def respelt(objects):
    spellings = itertools.cycle(["0{:o}", "{:.1f}", "{:#x}", "+{:_}", "{:.11e}"])

    def scalar(value):
        if size := re.fullmatch(r"(\d+)Gi", str(value)):
            value = int(size[1]) * GIB
        if type(value) is int:
            return next(spellings).format(value)
        return f"{int(value[:-1]) / 1000}" if re.fullmatch(r"\d{3,}m", str(value)) else json.dumps(value)

    return "".join(f"--- {in_flow_style(each, scalar)}\n" for each in objects)


def in_config_map(objects):
    held = document("v1", "ConfigMap", "settings", data={"notes": "{", "config.yaml": text_of(objects)})
    return text_of([document("v1", "ServiceAccount", "other"), held])


# Each form, and the readers that take it.
FORMS = {
    "a BOM and CRLF": (READERS, lambda given: "\ufeff" + as_text(given).replace("\n", "\r\n")),
    "UTF-16 from PowerShell": (READERS, lambda given: as_text(given).replace("\n", "\r\n").encode("utf-16")),
    "comments and empty documents": (
        OF_OBJECTS | OF_DOCUMENTS,
        lambda given: "---\n# {\n---\n" + re.sub(r"(?m):$", ":  # it's é\n", text_of(given)) + "---\n---\n# end",
    ),
    "anchors and merge keys": (OF_OBJECTS | OF_DOCUMENTS, with_merges),
    "JSON files, joined": (
        OF_OBJECTS | OF_DOCUMENTS,
        lambda given: "\n".join("\ufeff" + json.dumps(each, indent="\t") for each in given),
    ),
    "a List": (OF_OBJECTS, lambda given: json.dumps({**as_list(given), "note": "\U0001f600"}).encode("utf-16")),
    "other spellings of numbers": ([*OF_OBJECTS, "numa's machine"], respelt),
    "in a ConfigMap": (["deschedule's policy", "numa's kubelet"], in_config_map),
    "beside kubeadm's": (["numa's kubelet"], lambda given: text_of([{"kind": "ClusterConfiguration"}, *given])),
    "reversed": (["plan", "deschedule's cluster"], lambda given: text_of(given[::-1])),
    "for Excel": (["replay's trace"], lambda given: "sep=;\n" + given.replace(",", ";").replace("u_r", "U R")),
}


def run(reader, saved):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "given").write_bytes(saved if isinstance(saved, bytes) else saved.encode())
        Path(folder, "trace").write_text(TRACE)
        done = subprocess.run([built("sublet"), *READERS[reader][0]], cwd=folder, capture_output=True, timeout=120)
    return done.returncode, done.stdout.decode() + done.stderr.decode()


def outcome(reader, saved):
    status, said = run(reader, saved)
    return status, re.sub(r"given[:\d]+", "given:", said)


@functools.cache
def usual(reader):
    _, content, words = READERS[reader]
    status, said = outcome(reader, as_text(content))
    assert words in said
    return status, said


@pytest.mark.parametrize(("form", "reader"), [(form, each) for form, (readers, _) in FORMS.items() for each in readers])
def test_the_result_is_the_same(form, reader):
    assert outcome(reader, FORMS[form][1](READERS[reader][1])) == usual(reader)


# As YAML, and the bytes that a Kubernetes API server makes of it.
QUANTITIES = {
    "1.5Gi": 3 * GIB // 2,
    ".5Gi": GIB // 2,
    "+64.Mi": 64 << 20,
    "0.001Ti": 1099511628,
    "129M": 129_000_000,
    "129e6": 129_000_000,
    '"1.29E+8"': 129_000_000,
    "1.29e+08": 129_000_000,
    "0.000000001E": 10**9,
    "128974848000m": 128974848,
    "9000000000001u": 9_000_001,
    '" 64Mi "': 64 << 20,
    "129_000_000": 129_000_000,
    "0x4000000": 64 << 20,
    "0400000000": 64 << 20,
    '"0400000000"': 400_000_000,
}


def test_a_quantity_is_what_kubernetes_makes_of_it():
    pods = [pod(f"p{number}", {})[0] for number in range(len(QUANTITIES))]
    for each in pods:
        each["spec"]["containers"][0]["resources"] = {"limits": {"kubernetes.io/batch-memory": "QUANTITY"}}
    spellings = iter(QUANTITIES)
    plan = plan_of(re.sub("QUANTITY", lambda _: next(spellings), text_of([*node(), qos_policy("mine"), *pods])))
    limits = [int(written(plan, f"pod/default/p{number}", "memory.max")) for number in range(len(pods))]
    assert limits == [size // 4096 * 4096 for size in QUANTITIES.values()]


def changed(reader, old, new):
    return reader, as_text(READERS[reader][1]).replace(old, new)


def configured(*texts):
    return "deschedule's policy", "kind: ConfigMap\ndata:\n" + "".join(
        f"  file{number}: |\n" + re.sub(r"(?m)^(?=.)", "    ", text) for number, text in enumerate(texts)
    )


RULES_HEAD = "apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n"
REFUSED = {
    "tabs": (
        "plan",
        "spec:\n\tcpu: {}\n",
        "given:2:1: not valid YAML: found character that cannot start any token; in",
    ),
    "a no-break space": ("plan", "a: 1\nb:\u00a02\nc: 3\n", "replace the no-break space"),
    "Markdown": ("plan", "```yaml\nkind: Pod\n```\n", "remove the Markdown fence"),
    "an excerpt": ("plan", "metadata:\n  name: a\n  ...\nspec: {}\n", "is this an excerpt"),
    "a comment in JSON": ("plan", '{\n  // mine\n  "kind": "Pod"\n}\n', 'start a comment with "#"'),
    "Latin-1": ("plan", b"kind: Pod\n# caf\xe9\n", "given:2:1:"),
    "UTF-16 with no BOM": ("kubeconfig", text_of([KUBECONFIG]).encode("utf-16-le"), "save the file as UTF-8"),
    "a late merge": ("agent", "spec:\n  a: 1\n  <<: {a: 2}\n", "given:3:3: Kubernetes would let this merge overrule"),
    "a pod in lower case": (*changed("numa's pods", "kind: Pod", "kind: pod"), 'did you mean "Pod"?'),
    "a budget in lower case": (
        *changed("deschedule's cluster", "PodDisruptionBudget", "poddisruptionbudget"),
        'did you mean "PodDisruptionBudget"?',
    ),
    "one page": ("plan", json.dumps({**as_list([]), "metadata": {"continue": "x"}}), "one page of a longer list"),
    "a unit that Kubernetes lacks": (*changed("numa's pods", "4Gi", "4GB"), 'did you mean "4Gi"?'),
    "a decimal comma": ("replay's trace", TRACE.replace(",", ";").replace(".", ","), 'given:2: cpu: "1,5"'),
    "a fault in a ConfigMap": (*configured(RULES_HEAD + "profile: []\n"), "given:6:5: profile: unknown field"),
    "two policies": (
        *configured(RULES_HEAD, RULES_HEAD),
        "given:7: a second DeschedulerPolicy, after the one at line 4",
    ),
    "no policy": (*configured("a: b\n"), "given: it has no DeschedulerPolicy"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_cause(case):
    reader, saved, words = REFUSED[case]
    status, said = run(reader, saved)
    assert status == 1 and words in said, said
