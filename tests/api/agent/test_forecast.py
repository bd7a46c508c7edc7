"""The forecast on a Kubernetes node."""

from lab.host.cgroups import MIB
from lab.waiting import wait_for
from tests.host.rig import grow


def test_a_new_service_counts_at_its_request_until_it_has_history_that_outlives_the_agent(node):
    def lendable_mib():
        return node.status()["memoryBytes"]["lendable"] // MIB

    node.lend()
    node.launch("web", {"requests": {"memory": "500Mi"}}, grow(100))
    wait_for("an offer that leaves out the request", lambda: 280 <= node.offered_mib() <= 300)
    node.apply(lending={"warmUp": "0s"})
    wait_for("one that leaves out the use", lambda: 600 <= node.offered_mib() <= 700)

    node.stop()
    node.apply(lending={"warmUp": "24h"})
    node.start()
    node.await_ready()
    assert 600 <= lendable_mib() <= 700
    node.launch("db", {"requests": {"memory": "300Mi"}})
    wait_for("the newcomer to count at its request", lambda: 300 <= lendable_mib() <= 400)
