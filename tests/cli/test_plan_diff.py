"""`sublet plan --diff`, and the snapshots that it reads."""

import json

import yaml

from lab.checkout import SAMPLES
from lab.objects.api import qos_policy
from tests.cases.examples import EXAMPLES
from tests.cases.planning import output_of, plan_of, sublet
from tests.cli.test_plan import NODE, POLICY

SAMPLE = SAMPLES / "snapshot-1.yaml"
NOW = ["-f", EXAMPLES / "node.yaml", "-f", EXAMPLES / "default.yaml"]


def policy(name="default", **spec):
    return json.dumps(qos_policy(name, **spec))


def diff(*flags, given=""):
    return json.loads(output_of("plan", *flags, "-o", "json", given=given))


def values(result):
    return {(each["target"], each["file"]): each["value"] for each in result["writes"]}


def test_the_same_policy_changes_nothing():
    assert diff(*NOW, "--diff", EXAMPLES / "default.yaml")["changed"] is False
    assert sublet("plan", *NOW, "--diff", "-", given=POLICY)[1] == "Nothing would change on this node as it is now.\n"


def test_the_changes_lead_from_one_plan_to_the_other():
    proposal = policy(cpu={"batchPriority": "weight"}, memory={"holdAt": "94%", "evictAt": "95%"})
    changes = diff(*NOW, "--diff", "-", given=proposal)
    before, after = plan_of(f"{NODE}---\n{POLICY}"), plan_of(f"{NODE}---\n{proposal}")
    patched = values(before)
    for change in changes["writes"]:
        assert patched.pop((change["target"], change["file"]), None) == change["before"] != change["after"]
        if change["change"] != "removed":
            patched[change["target"], change["file"]] = change["after"]
    assert changes["changed"] and patched == values(after) != values(before)
    evicted = [{(each["pod"], each["plugin"]) for each in side["evictions"]} for side in (before, after)]
    for change, want in (("removed", evicted[0] - evicted[1]), ("added", evicted[1] - evicted[0])):
        assert {(each["pod"], each["plugin"]) for each in changes["evictions"] if each["change"] == change} == want
    assert ("jobs/thumbnails", "memory-pressure") in evicted[0] - evicted[1]
    assert changes["reclaimable"] == {"before": before["reclaimable"], "after": after["reclaimable"]}


def test_a_policy_of_another_name_is_laid_over_the_rest():
    proposal = policy("wider", priority=5, lending={"cpuMargin": "40%"})
    changes = diff(*NOW, "--diff", "-", given=proposal)
    assert changes["reclaimable"]["after"] == plan_of(f"{NODE}---\n{POLICY}---\n{proposal}")["reclaimable"]
    assert changes["reclaimable"]["after"]["cpuMilli"] < changes["reclaimable"]["before"]["cpuMilli"]
    assert diff("--diff", *NOW, "-f", "-", given=proposal) == changes
    assert " -> " in sublet("plan", *NOW, "--diff", "-", given=proposal)[1].splitlines()[0]


def test_an_edited_copy_of_a_policy_with_steps_is_planned_by_its_spec():
    copy = json.loads(policy(lending={"cpuMargin": "40%"}, rollout={"steps": [{"percent": "10%", "hold": "10m"}]}))
    copy["metadata"]["uid"] = "from-the-cluster"
    lendable = diff(*NOW, "--diff", "-", given=json.dumps(copy))["reclaimable"]
    assert (lendable["before"]["cpuMilli"], lendable["after"]["cpuMilli"]) == (9400, 9400 - 16000 * 30 // 100)


def test_a_first_policy_adds_all_that_it_plans():
    changes = diff("-f", EXAMPLES / "node.yaml", "--diff", EXAMPLES / "default.yaml")
    assert {each["change"] for each in changes["writes"]} == {"added"}


def test_what_is_missing_is_named():
    assert sublet("plan", *NOW, "--diff", "-")[::2] == (1, "sublet: what is proposed has no object\n")
    assert "--diff needs the new policy" in sublet("plan", "--diff", "-f", EXAMPLES / "node.yaml")[2]
    assert "--diff needs a Node" in sublet("plan", "-f", EXAMPLES / "default.yaml", "--diff", "-", given=POLICY)[2]


def test_a_stored_snapshot_opens_and_a_newer_one_is_refused():
    assert values(plan_of(SAMPLE.read_text()))["pod/default/job", "memory.max"] == str(50 << 20)
    status, _, errors = sublet("plan", "-f", "-", given=SAMPLE.read_text().replace("version: 1\n", "version: 3\n"))
    assert status == 1 and "snapshot.version: this sublet reads snapshots up to version 2" in errors


def test_a_stored_snapshot_with_a_round_gives_the_plan_that_its_agent_made():
    text = (SAMPLES / "snapshot-2.yaml").read_text()
    plan = plan_of(text)
    saved = yaml.safe_load(text)["round"]["plan"]
    assert plan != saved, "some reasons are worded in another way now, which is no other plan"
    for write in plan["writes"] + saved["writes"]:
        del write["reason"]
    assert plan == saved
    assert ("qos/besteffort", "pids.max") in values(plan), "only the round tells of that"
    assert ("qos/besteffort", "pids.max") not in values(plan_of(text, "--cgroup-version", "1"))
