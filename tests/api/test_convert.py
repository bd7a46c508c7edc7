"""A real API server takes what `sublet convert` prints, and keeps all of it."""

import json

import pytest

from lab.objects.api import RECLAIMED_CPU
from tests.cases.objects import admin_qos, node, node_slo, slo_config
from tests.cases.planning import conversion, output_of, text_of

EVERY_EVICTOR = {
    "enable": True,
    "evictEnabledPriorityThreshold": 7999,
    "cpuEvictThresholdPercent": 1,
    "cpuEvictTimeWindowSeconds": 10**6,
    "cpuEvictBESatisfactionLowerPercent": 60,
    "cpuEvictBESatisfactionUpperPercent": 80,
    "allocatableEvictPriorityThreshold": 5999,
    "cpuAllocatableEvictThresholdPercent": 110,
    "cpuAllocatableEvictLowerPercent": 100,
}
KOORDINATOR = [
    slo_config(
        colocation={
            "enable": True,
            "cpuReclaimThresholdPercent": 120,
            "nodeConfigs": [{"name": "GPU nodes.", "nodeSelector": {"matchLabels": {"on": "true"}}}],
        },
        cpu_burst={"clusterStrategy": {"policy": "auto", "cfsQuotaBurstPeriodSeconds": 10**6}},
        resource_qos={
            "clusterStrategy": {
                "lsClass": {"memoryQOS": {"enable": True, "wmarkScalePermill": 25, "oomKillGroup": 1}},
                "beClass": {
                    "blkioQOS": {"enable": True, "blocks": [{"name": "/dev/sda", "ioCfg": {"readBPS": 1 << 40}}]}
                },
            }
        },
        system={"clusterStrategy": {"minFreeKbytesFactor": 88, "watermarkScaleFactor": 500, "memcgReapBackGround": 1}},
    ),
    node_slo(f"{'n' * 60}.example.com", resourceUsedThresholdWithBE=EVERY_EVICTOR),
    node(labels={"node.koordinator.sh/cpu-reclaim-ratio": "0.5"})[0],
]
KATALYST = [
    admin_qos(lending={"enableReclaim": False, "reservedResourceForAllocate": {"cpu": 0, "memory": "1e9"}}),
    admin_qos("named", ephemeralSelector={"nodeNames": ["a", "b"], "lastDuration": "1h"}),
    admin_qos(
        "every.plugin",
        nodeLabelSelector="pool=a,pool!=b,zone in (1,),!spot",
        eviction={
            "dryRun": ["*"],
            "reclaimedResourcesEvictionConfig": {"evictionThreshold": {RECLAIMED_CPU: 1e9}, "gracePeriod": 10**6},
            "memoryPressureEvictionConfig": {"enableRSSOveruseEviction": True},
            "cpuPressureEvictionConfig": {"enableSuppressionEviction": True, "maxSuppressionToleranceRate": 3},
        },
    ),
]


@pytest.fixture(scope="module")
def cluster(cluster_with_crds):
    return cluster_with_crds


@pytest.mark.parametrize("form", ["yaml", "json"])
@pytest.mark.parametrize("objects", [KOORDINATOR, KATALYST], ids=["koordinator", "katalyst"])
def test_kubectl_applies_the_converted_policies(cluster, tmp_path, objects, form):
    file = tmp_path / f"policies.{form}"
    file.write_text(output_of("convert", "-f", "-", "-o", form, given=text_of(objects)))
    cluster.kubectl("apply", "--validate=strict", "-f", file)
    stored = json.loads(cluster.kubectl("get", "-f", file, "-o", "json").stdout)["items"]
    cluster.kubectl("delete", "-f", file)
    assert stored
    assert [policy["spec"] for policy in stored] == [policy["spec"] for policy in conversion(*objects)["items"]]
