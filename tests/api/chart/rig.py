"""For tests of the Helm chart: what it renders, its CRDs, and what its accounts may do."""

import itertools

import yaml

from lab.checkout import CHART
from lab.objects.api import BATCH_CPU, BATCH_MEMORY, NAMESPACE, RECLAIMED_CPU, RECLAIMED_MEMORY

LENT = {BATCH_CPU: "1500", BATCH_MEMORY: "2Gi", RECLAIMED_CPU: "1500", RECLAIMED_MEMORY: "2Gi"}
LEND = {"metadata": {"annotations": {"sublet.io/lending": "{}"}}, "status": {"capacity": LENT, "allocatable": LENT}}


def by_name(*texts):
    documents = (each for text in texts for each in yaml.load_all(text, yaml.CSafeLoader) if each)
    return {(each["kind"], each["metadata"]["name"]): each for each in documents}


def render(cluster, *flags, chart=CHART):
    return by_name(cluster.helm("template", "sublet", chart, "--namespace", NAMESPACE, *flags).stdout)


def add_pod(cluster, name, node, account="default"):
    spec = {"nodeName": node, "serviceAccountName": account, "containers": [{"name": "main", "image": "none"}]}
    return cluster.create(f"/api/v1/namespaces/{NAMESPACE}/pods", {"metadata": {"name": name}, "spec": spec})


def patch_node(cluster, token, name, patch):
    return cluster.request("PATCH", f"/api/v1/nodes/{name}/status", patch, token=token)


def evict(cluster, token, pod, dry_run=False):
    return cluster.try_eviction(f"/api/v1/namespaces/{NAMESPACE}/pods/{pod}", token=token, dry_run=dry_run)


def assert_refused(answer, why):
    status, reply = answer
    assert status == 403, reply
    assert why in reply["message"], reply


def granted(cluster, account, namespace):
    """What the server says that one of our accounts may do in a namespace, beyond what any account may."""

    def rights(name):
        review = {"spec": {"namespace": namespace}}
        path = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews"
        status = cluster.request("POST", path, review, token=cluster.token(NAMESPACE, name))[1]["status"]
        return {
            " ".join(filter(None, words))
            for rule in status["resourceRules"]
            for words in itertools.product(
                rule["verbs"], rule["apiGroups"], rule["resources"], rule.get("resourceNames", [""])
            )
        } | {f"{rule['verbs']} {rule['nonResourceURLs']}" for rule in status["nonResourceRules"]}

    cluster.request("POST", f"/api/v1/namespaces/{NAMESPACE}/serviceaccounts", {"metadata": {"name": "bystander"}})
    return rights(account) - rights("bystander")
