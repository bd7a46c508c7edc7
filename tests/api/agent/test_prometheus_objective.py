"""A latency objective whose figure comes from a real Prometheus."""

from lab.cluster.prometheus import running_prometheus
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.agent.test_harm import latency_of_web, start_service


def test_an_objective_from_a_real_prometheus(node, tmp_path):
    with running_prometheus(tmp_path, {}) as prometheus:
        url = f"http://{LOOPBACK}:{prometheus.port}"
        series = 'label_replace(vector(12), "pod", "default/web", "", "")'
        of_this_pod = 'label_replace(vector(1), "pod", "$namespace/$pod", "", "")'
        objective = {"target": "10ms", "unit": "milliseconds", "window": "3s"}
        start_service(node, **objective, prometheus={"url": url, "query": f"{series} and {of_this_pod}"})
        wait_for("its latency", lambda: latency_of_web(node).get("microseconds") == 12_000)
        assert node.metrics()['sublet_latency_objectives{state="missed"}'] == 1

        for query, words in (("absent_metric", "gives no sample"), ("sum(", "parse error")):
            node.apply("web", namespaces=["default"], latency={**objective, "prometheus": {"url": url, "query": query}})
            node.await_setting("Failed", words)
