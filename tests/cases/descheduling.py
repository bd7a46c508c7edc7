"""`sublet deschedule` on files."""

import json
import tempfile
from pathlib import Path

from lab.objects.manifests import node
from tests.cases.planning import sublet

NODES = [node("a"), node("b"), node("c")]
EVERY_POD = {"PodLifeTime": {"maxPodLifeTimeSeconds": 0}}


def deschedule(policy, objects, *flags):
    """The exit status, stdout and stderr. Either input may be text."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "policy.yaml").write_text(policy if isinstance(policy, str) else json.dumps(policy, indent=1))
        given = objects if isinstance(objects, str) else json.dumps({"kind": "List", "items": objects})
        status, output, errors = sublet(
            "deschedule", f"--policy-config-file={folder}/policy.yaml", "-f", "-", *flags, given=given
        )
    return status, output, errors.replace(f"{folder}/", "")


def cycle(policy, objects, *flags):
    status, output, errors = deschedule(policy, objects, "-o", "json", *flags)
    assert status == 0, errors
    return json.loads(output)


def names(entries):
    return [each["pod"].partition("/")[2] for each in entries]


def evicted(policy, objects, *flags):
    """In the order in which they go."""
    return names(cycle(policy, objects, *flags)["evictions"])


def why_kept(policy, objects, pod, *flags):
    explanation = cycle(policy, objects, f"--explain=shop/{pod}", *flags)["explanation"]
    assert explanation["eviction"] is None
    return [check["reason"] for check in explanation["checks"]]
