"""The dashboard, the alerts and the docs' lists of metrics, against a Prometheus that scrapes all three programs."""

import json
import math
import re
import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from lab.checkout import CHART
from lab.cluster.agent import install_chart
from lab.cluster.binaries import find
from lab.cluster.control_plane import Cluster
from lab.cluster.controller import running_controller
from lab.cluster.fault_proxy import FaultProxy
from lab.cluster.prometheus import running_prometheus
from lab.host.cgroups import MIB, scratch_cgroup
from lab.objects import manifests
from lab.objects.api import NAMESPACE
from lab.ports import LOOPBACK
from lab.waiting import wait_for
from tests.api.agent.rig import NodeRig, lent
from tests.api.agent.test_eviction import creep_to, protect
from tests.api.chart.rig import render
from tests.api.descheduler import rig as descheduling
from tests.cases import alerts as cases
from tests.host.rig import SLEEP, grow
from tests.pinned import assert_golden, metric_names

pytestmark = pytest.mark.usefixtures("a_hang_is_a_failure")

DOCS = CHART.parents[1] / "docs"
ALERTS = CHART / "monitoring/alerts.yaml"
GROUPS = yaml.safe_load(ALERTS.read_text())["groups"]
RULES = {rule["alert"]: rule for group in GROUPS for rule in group["rules"]}
DASHBOARD = json.loads((CHART / "monitoring/dashboard.json").read_text())
JOBS = yaml.safe_load((CHART / "monitoring/scrape.yaml").read_text())["scrape_configs"]
POLICY = manifests.policy({"PodLifeTime": {"states": ["Running"], "namespaces": {"include": ["shop"]}}})
DESCHEDULER = ("--set-json", "descheduler=" + json.dumps({"enabled": True, "kind": "Deployment", "policy": POLICY}))
ALL_ON = (
    "--set",
    ",".join(f"monitoring.{each}.enabled=true" for each in ("podMonitor", "prometheusRule", "dashboard")),
)
SELECTOR = re.compile(r"\w+\{[^}]*\}")


@pytest.fixture(scope="module")
def cluster():
    with Cluster() as own:
        install_chart(own, *DESCHEDULER, "--set", "monitoring.dashboard.enabled=true")
        yield own


def discovered(cluster, ports, node):
    """What Kubernetes discovery finds for each port of the chart's pods. Debian's Prometheus is built without it."""
    for kind in ("daemonsets", "deployments"):
        for workload in cluster.get(f"/apis/apps/v1/namespaces/{NAMESPACE}/{kind}")["items"]:
            name, pod = workload["metadata"]["name"], workload["spec"]["template"]
            for port in (port for container in pod["spec"]["containers"] for port in container.get("ports", [])):
                meta = {"namespace": NAMESPACE, "pod_name": f"{name}-0", "pod_node_name": node, "pod_phase": "Running"}
                meta |= {
                    "pod_label_" + re.sub(r"\W", "_", key): text for key, text in pod["metadata"]["labels"].items()
                }
                meta["pod_container_port_name"] = port["name"]
                labels = {f"__meta_kubernetes_{key}": text for key, text in meta.items()}
                yield {"targets": [f"{LOOPBACK}:{ports[name, port['name']]}"], "labels": labels}


def configuration(folder, targets):
    """The shipped jobs and rules, but that no alert waits out its `for`."""
    hasty = [{**group, "rules": [{**rule, "for": "0s"} for rule in group["rules"]]} for group in GROUPS]
    (folder / "rules.yml").write_text(json.dumps({"groups": hasty}))
    jobs = [manifests.merged(job, {"kubernetes_sd_configs": None, "static_configs": targets}) for job in JOBS]
    pace = {"scrape_interval": "1s", "evaluation_interval": "500ms"}
    return {"global": pace, "rule_files": ["rules.yml"], "scrape_configs": jobs}


@pytest.fixture(scope="module")
def fleet(cluster):
    """A node that lends to one pod, a controller and a descheduler, all well and scraped."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sublet-", dir="/var/tmp")))
        scratch, proxy = stack.enter_context(scratch_cgroup()), stack.enter_context(FaultProxy(cluster.port))
        controller = stack.enter_context(running_controller(cluster))
        shop = stack.enter_context(closing(descheduling.Rig(cluster, folder)))
        node = stack.enter_context(closing(NodeRig(cluster, scratch, folder, proxy)))
        shop.add(manifests.node("other"), manifests.pod("web", "other"))
        descheduler = shop.start(POLICY, "--dry-run", "--descheduling-interval=1s")
        ports = {
            ("sublet-agent", "metrics"): node.port,
            ("sublet-agent", "views"): node.views_port,
            ("sublet-controller", "metrics"): controller.port,
            ("sublet-controller", "webhook"): controller.webhook_port,
            ("sublet-descheduler", "metrics"): descheduler.port,
        }
        config = configuration(folder, list(discovered(cluster, ports, node.node)))
        prometheus = stack.enter_context(running_prometheus(folder, config))

        node.boot()
        stack.callback(lambda: print(node.log()))
        node.lend(lending={"cpuFormula": "request"})  # So that this machine's own load does not count.
        node.apply("cap", namespaces=["default"], admission={"cap": {"cpu": 4, "memory": "4Gi"}})
        protect(node, "job")
        job = node.launch("job", lent(cpu=1000, memory="420Mi"), grow(400), labels={"app": "job"})
        controller.await_calm()
        descheduler.await_cycles(1)
        yield SimpleNamespace(node=node, job=job, controller=controller, descheduler=descheduler, prometheus=prometheus)


def await_alerts(fleet, *names):
    wait_for(
        f"just {names} to fire", lambda: fleet.prometheus.firing().keys() == set(names), seen=fleet.prometheus.firing
    )
    return fleet.prometheus.firing()


@pytest.fixture
def shortage(fleet):
    """A service has grown into memory that a budget keeps batch in. Afterwards that batch goes."""
    creep_to(fleet.node, "web", 530)
    yield
    fleet.node.kubelet.finish(fleet.job)
    await_alerts(fleet)


def await_data(fleet, query):
    return wait_for(f"data from {query}", lambda: fleet.prometheus.query(query))


def check_query(fleet, query, labels):
    """Each thing that it names is served, and it gives numbers with these labels."""
    served = {label for each in SELECTOR.findall(query) for series, _ in await_data(fleet, each) for label in series}
    for clause in re.findall(r"\b(?:by|on) \(([^)]*)\)", query):
        assert set(clause.split(", ")) <= served, query
    for selector in SELECTOR.findall(query):
        for choices in re.findall(r'=~"([^"]*\|[^"]*)"', selector):
            for choice in choices.split("|"):
                await_data(fleet, selector.replace(choices, choice))
    fleet.prometheus.query(query)
    # With `bool`, a comparison keeps the series for which it does not hold.
    unfiltered = re.sub(r"(>|<|==) (?=\d)", r"\1 bool ", query) if not query.startswith("absent(") else query[6:]
    for series, value in await_data(fleet, unfiltered):
        assert labels <= series.keys() and not math.isnan(value), query


def as_grafana_sends(query, node):
    return query.replace("$node", node).replace("$__rate_interval", "1m").replace("$__range", "6h")


def await_panel(fleet, title, wanted, series=""):
    (panel,) = (each for each in DASHBOARD["panels"] if each["title"] == title)

    def shown():
        found = fleet.prometheus.query(as_grafana_sends(panel["targets"][0]["expr"], ".*"))
        return {"".join(labels.values()): value for labels, value in found}.get(series)

    wait_for(f"{title} to show {wanted}", lambda: shown() == wanted, seen=shown)


class TestOnARealPrometheus:
    """In this order: the last two leave the fleet the worse."""

    def test_each_program_is_one_target_and_no_alert_fires(self, fleet):
        await_data(fleet, "sum(up) == 3")
        up = {labels["job"]: labels for labels, _ in fleet.prometheus.query("up")}
        assert len(fleet.prometheus.query("up")) == 3
        assert up["sublet-agent"]["node"] == fleet.node.node
        assert {job: (labels["namespace"], labels["pod"]) for job, labels in up.items()} == {
            job["job_name"]: (NAMESPACE, f"{job['job_name']}-0") for job in JOBS
        }
        await_data(fleet, 'descheduler_pods_evicted_total{namespace="shop", node="other"}')
        await_alerts(fleet)

    def test_every_alert_reads_what_is_served_and_has_the_labels_that_its_text_uses(self, fleet):
        for rule in RULES.values():
            check_query(fleet, rule["expr"], set(re.findall(r"\$labels\.(\w+)", rule["annotations"]["description"])))

    @pytest.mark.parametrize(
        ("program", "headings"),
        [
            ("node", ("Every agent", "An agent on Kubernetes")),
            ("controller", ("The controller",)),
            ("descheduler", ("The descheduler",)),
        ],
    )
    def test_the_docs_list_each_metric_and_label_and_no_other(self, fleet, program, headings):
        if program == "node":
            fleet.node.launch("idle", {"requests": {"cpu": "10m"}}, SLEEP)
        await_data(fleet, "sublet_service_lost_ratio" if program == "node" else "sublet_group_cpu_cores")
        text = getattr(fleet, program).page("/metrics")[1]
        assert_golden(f"{program}-metrics.txt", metric_names(text))
        served = {name: set() for name in re.findall(r"^# TYPE (\w+)", text, re.M)}
        for name, labels in re.findall(r"^(\w+)\{(.*)\}", text, re.M):
            family = name if name in served else name.rpartition("_")[0]
            served[family] |= {pair for pair in re.findall(r'(\w+)="([^"]*)"', labels) if pair[0] != "le"}

        listed = {}
        for section in (DOCS / "reference/metrics.md").read_text().split("\n## "):
            for name, labels, meaning in re.findall(r"^\| `(\w+)` \|([^|]*)\|([^|]*)\|$", section, re.M):
                if section.startswith(headings) or f"The {program} also exports" in meaning:
                    listed[name] = labels
        if program == "node":  # tests/host has these two: one needs such a limit, and the other a plain host.
            del listed["sublet_harm_limit"], listed["sublet_waiting_jobs"]
        assert listed.keys() == served.keys()
        for name, pairs in served.items():
            words = {key for key, _ in pairs} | {value for key, value in pairs if f"`{key}`:" in listed[name]}
            documented = set(re.findall(r"`([\w-]+)`", listed[name]))
            # Which causes can be measured depends on the kernel.
            assert words <= documented if name == "sublet_service_lost_ratio" else words == documented, name

    def test_memory_that_a_budget_holds_raises_the_alert_and_the_dashboard_shows_it(self, fleet, shortage):
        node = fleet.node
        alert = await_alerts(fleet, "SubletMemoryNotTakenBack")["SubletMemoryNotTakenBack"]
        assert alert["annotations"]["description"].startswith(f"{node.node} is past memory.evictAt")
        assert f"`kubectl -n {NAMESPACE} exec sublet-agent-0 -- sublet status`" in alert["annotations"]["description"]

        for panel in DASHBOARD["panels"]:
            for target in panel.get("targets", []):
                query = as_grafana_sends(target["expr"], node.node)
                if "ALERTS" in query:
                    assert await_data(fleet, query)[0][0].keys() == {"alertname", "severity", "node"}
                check_query(fleet, query, set(re.findall(r"\{\{(\w+)\}\}", target.get("legendFormat", ""))))
        selector, label = re.fullmatch(
            r"label_values\((.*), (\w+)\)", DASHBOARD["templating"]["list"][1]["query"]
        ).groups()
        assert [labels[label] for labels, _ in fleet.prometheus.query(selector)] == [node.node]
        await_panel(fleet, "Memory", 1000 * MIB, "capacity")
        await_panel(fleet, "Memory lent", pytest.approx(400 * MIB, rel=0.05))
        await_panel(fleet, "Fullest nodes", pytest.approx(0.935, abs=0.035), node.node)
        await_panel(fleet, "Nodes past a threshold", 1, "memory-pressure")
        for title, value in {"Agents ready": 1, "Agents failing": 0, "Short of memory": 1, "Evicted": 0}.items():
            await_panel(fleet, title, value)

    def test_an_agent_that_is_cut_off_and_then_dead_and_a_dead_controller_raise_theirs(self, fleet):
        fleet.node.proxy.refuse()
        await_alerts(fleet, "SubletAgentNotReady")
        fleet.node.stop()
        fleet.controller.stop()
        await_alerts(fleet, "SubletAgentDown", "SubletControllerDown")
        await_panel(fleet, "Agents failing", 1)


def test_each_alert_fires_on_time_and_alone_and_none_fires_without_cause(tmp_path):
    def history(name, changes, fired_by_minute):
        query = 'group by (alertname) (last_over_time(ALERTS{alertstate="firing"}[1d]))'
        checks = [
            {
                "expr": query,
                "eval_time": f"{minute}m",
                "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1} for alert in alerts],
            }
            for minute, alerts in fired_by_minute.items()
        ]
        samples = [{"series": series, "values": values} for series, values in (cases.HEALTHY | changes).items()]
        return {"name": name, "interval": "1m", "input_series": samples, "promql_expr_test": checks}

    assert {alert for alert, _, _ in cases.FIRING} == RULES.keys()
    tests = [history(alert, changes, {minute - 1: [], minute: [alert]}) for alert, minute, changes in cases.FIRING]
    tests += [history(about, changes, {cases.MINUTES: []}) for about, changes in cases.QUIET.items()]
    tests += [history(f"{alert} alone", changes, {60: [alert]}) for alert, changes in cases.ALONE.items()]
    (tmp_path / "tests.yml").write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": tests}))
    for arguments in (["check", "rules", "--lint-fatal", ALERTS], ["test", "rules", tmp_path / "tests.yml"]):
        done = subprocess.run([find("promtool"), *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_each_alert_links_to_a_section_that_names_it():
    page = "how-to/troubleshooting.md"
    sections = [each.partition("\n") for each in (DOCS / page).read_text().split("\n## ")[1:]]
    by_link = {f"{page}#" + title.lower().replace(" ", "-"): text for title, _, text in sections}
    for name, rule in RULES.items():
        assert f"`{name}`" in by_link[rule["annotations"]["runbook"]]


class TestInTheChart:
    def test_it_is_off_by_default(self, cluster):
        objects = render(cluster)
        assert not {kind for kind, _ in objects} & {"PodMonitor", "PrometheusRule"}
        assert ("ConfigMap", "sublet-dashboard") not in objects

    def test_the_files_arrive_whole(self, cluster):
        stored = cluster.get(f"/api/v1/namespaces/{NAMESPACE}/configmaps/sublet-dashboard")
        assert json.loads(stored["data"]["sublet.json"]) == DASHBOARD
        assert stored["metadata"]["labels"]["grafana_dashboard"] == "1"
        assert render(cluster, *ALL_ON, *DESCHEDULER)["PrometheusRule", "sublet"]["spec"]["groups"] == GROUPS

    def test_each_monitor_selects_its_pods_and_scrapes_as_the_plain_job_does(self, cluster):
        objects = render(cluster, *ALL_ON, *DESCHEDULER)
        for job in JOBS:
            name = job["job_name"]
            pod = (objects.get(("DaemonSet", name)) or objects["Deployment", name])["spec"]["template"]
            monitor = objects["PodMonitor", name]["spec"]
            (endpoint,) = monitor["podMetricsEndpoints"]
            assert monitor["selector"]["matchLabels"] == pod["metadata"]["labels"]
            assert endpoint["port"] in [port["name"] for port in pod["spec"]["containers"][0]["ports"]]
            assert (endpoint.get("scheme"), endpoint.get("honorLabels")) == (job.get("scheme"), job.get("honor_labels"))
            assert ("tlsConfig" in endpoint) == ("tls_config" in job)
            plain = {
                each["target_label"]: each["source_labels"] for each in job["relabel_configs"] if "action" not in each
            }
            del plain["namespace"], plain["pod"]  # The operator sets these.
            ours = {
                each["targetLabel"]: each.get("sourceLabels") or each["replacement"] for each in endpoint["relabelings"]
            }
            assert ours == {"job": name, **plain}

    def test_values_reach_the_objects_and_what_is_not_installed_is_not_watched(self, cluster):
        values = {
            "podMonitor": {"enabled": True, "interval": "1m", "labels": {"release": "a"}},
            "prometheusRule": {
                "enabled": True,
                "labels": {"release": "b"},
                "without": ["SubletAgentDown"],
                "docsUrl": "https://example.com/docs/",
            },
            "dashboard": {"enabled": True, "namespace": "grafana", "annotations": {"grafana_folder": "Nodes"}},
        }
        parts = "controller.enabled=false,descheduler.kind=CronJob"
        objects = render(cluster, *DESCHEDULER, "--set", parts, "--set-json", f"monitoring={json.dumps(values)}")
        (monitor,) = (each for (kind, _), each in objects.items() if kind == "PodMonitor")
        rule, dashboard = objects["PrometheusRule", "sublet"], objects["ConfigMap", "sublet-dashboard"]["metadata"]
        assert [each["metadata"]["labels"]["release"] for each in (monitor, rule)] == ["a", "b"]
        assert monitor["spec"]["podMetricsEndpoints"][0]["interval"] == "1m"
        assert (dashboard["namespace"], dashboard["annotations"]) == ("grafana", {"grafana_folder": "Nodes"})
        (group,) = rule["spec"]["groups"]
        assert {each["alert"]: each["annotations"]["runbook_url"] for each in group["rules"]} == {
            each["alert"]: f"https://example.com/docs/{each['annotations']['runbook']}"
            for each in GROUPS[0]["rules"]
            if each["alert"] != "SubletAgentDown"
        }

    def test_leaving_out_an_alert_that_does_not_exist_is_refused(self, cluster):
        flags = ["--set", "monitoring.prometheusRule.without={SubletAgentDown,SubletAgentGone}"]
        done = cluster.helm("template", "sublet", CHART, *ALL_ON, *flags, check=False)
        assert done.returncode != 0 and "there is no alert named SubletAgentGone" in done.stderr
