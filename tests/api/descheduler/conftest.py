import json
from contextlib import closing

import pytest

from lab.cluster.agent import install_chart
from lab.cluster.control_plane import Cluster
from lab.objects.manifests import policy
from tests.api.descheduler.rig import SECRET, Rig


@pytest.fixture(scope="package")
def cluster():
    given = policy(
        {}, metricsProviders=[{"source": "Prometheus", "prometheus": {"url": "https://x", "authToken": SECRET}}]
    )
    with Cluster() as own:
        install_chart(
            own, "--set-json", "descheduler=" + json.dumps({"enabled": True, "kind": "Deployment", "policy": given})
        )
        yield own


@pytest.fixture
def rig(cluster, tmp_path):
    with closing(Rig(cluster, tmp_path)) as rig:
        yield rig
