"""The chart's descheduler in the image, on a real kubelet."""

import json

from lab.node.machine import eventually
from lab.node.recipe import NODE_NAME
from lab.objects.api import NAMESPACE
from lab.objects.manifests import policy
from tests.node.pods import manifest

POLICY = policy({"PodLifeTime": {"states": ["Running"], "labelSelector": {"matchLabels": {"role": "victim"}}}})


def test_it_evicts_as_a_cron_job_and_as_a_deployment(node, pods, release):
    def start_victim(name):
        victim = manifest(name, labels={"role": "victim"}, nodeName=NODE_NAME)  # The other node has no kubelet.
        victim["metadata"]["annotations"] = {"descheduler.alpha.kubernetes.io/evict": "true"}
        pods.create(victim)

    def deploy(**values):
        release.upgrade("--set-json", "descheduler=" + json.dumps({"enabled": True, "policy": POLICY, **values}))

    since = len(node.cluster.audit())
    # With one node it would do nothing. No agent is meant for this one.
    node.cluster.add_node("second", labels={"kubernetes.io/os": "none"})
    try:
        start_victim("first")
        release.install()
        pods.running("first")
        deploy(suspend=True)
        node.cluster.kubectl("create", "job", "once", "--from=cronjob/sublet-descheduler", "--namespace", NAMESPACE)
        job = f"/apis/batch/v1/namespaces/{NAMESPACE}/jobs/once"
        eventually("the Job to succeed", lambda: node.cluster.get(job)["status"].get("succeeded"))
        eventually("its victim to go", lambda: pods.get("first") is None)

        deploy(kind="Deployment", interval="5s")
        start_victim("second")
        eventually("its victim to go", lambda: pods.get("second") is None)
        assert any(each["reason"] == "PodLifeTime" for each in pods.events("second"))
        assert release.refusals(since) == []
    finally:
        node.cluster.delete("/api/v1/nodes/second")
