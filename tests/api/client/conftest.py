import secrets

import pytest

from lab.cluster.fault_proxy import FaultProxy
from lab.ports import LOOPBACK


@pytest.fixture
def space(cluster):
    """A namespace with the ServiceAccounts `one` and `two`, which have no rights."""
    name = f"client-{secrets.token_hex(4)}"
    cluster.create("/api/v1/namespaces", {"metadata": {"name": name}})
    for account in ("one", "two"):
        cluster.create(f"/api/v1/namespaces/{name}/serviceaccounts", {"metadata": {"name": account}})
    yield name
    cluster.delete(f"/api/v1/namespaces/{name}/configmaps")
    cluster.delete(f"/api/v1/namespaces/{name}")


@pytest.fixture
def proxy(cluster):
    with FaultProxy(cluster.port) as relay:
        yield relay


@pytest.fixture
def proxied(cluster, proxy, tmp_path):
    return cluster.write_kubeconfig(tmp_path / "proxied", server=f"https://{LOOPBACK}:{proxy.port}")
