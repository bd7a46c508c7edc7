"""Caps under a burst, with several replicas, and in many namespaces."""

import collections
import contextlib
import json
import secrets

import pytest

from bench.controller.admission import POD_MILLICORES, create_pods
from lab.cluster.controller import NAME, running_controller
from lab.objects.api import BATCH_CPU, NAMESPACE
from lab.waiting import wait_for
from tests.api.agent.rig import without_rights_to
from tests.api.controller.caller import dropped, post, review
from tests.api.controller.rig import manifest


def borrower(millicores=100, name="job"):
    return manifest(name, {kind: {BATCH_CPU: str(millicores)} for kind in ("requests", "limits")})


def verdict(controller, space, millicores=100, dry_run=False):
    """Of one replica, on a pod that is then not stored. 200 allows it."""
    pod = borrower(millicores)
    pod["metadata"]["uid"] = secrets.token_hex(8)
    response = json.loads(post(controller, review(pod, namespace=space, dryRun=dry_run), "/validate")[1])["response"]
    return 200 if response["allowed"] else response["status"]["code"]


def cap(fleet, spaces, millicores, *replicas):
    fleet.apply("jobs", namespaces=spaces, admission={"onboard": "always", "cap": {"cpu": f"{millicores}m"}})
    for each in replicas:
        wait_for("the cap", lambda each=each: verdict(each, spaces[-1], millicores + 1, dry_run=True) == 403)


@contextlib.contextmanager
def pods_unlistable(cluster):
    token = cluster.token(NAMESPACE, NAME)
    with without_rights_to(cluster, "pods", role=NAME):
        wait_for("the right to go", lambda: cluster.request("GET", "/api/v1/pods?limit=1", token=token)[0] == 403)
        yield


@pytest.fixture
def space(fleet):
    fleet.lend()
    return fleet.namespace()


@pytest.mark.alone  # The API server gives each of these calls 10 s, and then lets the pod in as it is.
def test_every_pod_of_a_burst_is_onboarded_or_refused(fleet, cluster, space):
    controller = fleet.start()
    cap(fleet, [space], 40 * POD_MILLICORES, controller)
    wait_for("both webhooks", lambda: fleet.try_pod(space, manifest(resources={"requests": {"cpu": "5"}}))[0] == 403)
    made = create_pods(cluster.port, cluster.ca_file, cluster.admin_credentials()["token"], space, 200, 200)
    assert collections.Counter((each.status, each.is_onboarded) for each in made) == {
        (201, True): 40,
        (403, False): 160,
    }
    assert dropped(controller) == {}


def test_each_replica_has_only_a_quarter_of_the_room_under_way(fleet, cluster, space):
    replicas = [fleet.start(), fleet.start()]
    cap(fleet, [space], 1200, *replicas)
    for each in replicas:
        assert [verdict(each, space) for _ in range(4)] == [200, 200, 200, 429]
        assert each.metrics()['sublet_controller_admissions_total{outcome="put_off"}'] >= 1
    wait_for("the log", lambda: f"(put_off): the pods being created in {space} may fill its cap" in replicas[1].log())


def test_a_replica_is_not_ready_and_lets_no_pod_in_until_it_has_counted(fleet, cluster, space):
    first = fleet.start()
    cap(fleet, [space], 100, first)
    assert fleet.try_pod(space, borrower(), dry_run=False)[0] == 201

    def has_listed_all_else(controller):
        with contextlib.suppress(ConnectionRefusedError):
            problems = controller.page("/readyz")[1].splitlines()
            return len(problems) == 1 and problems[0].startswith("no permission to list pods")

    with contextlib.ExitStack() as fault:
        fault.enter_context(pods_unlistable(cluster))

        def check(second):
            wait_for("only the pods to be missing", lambda: has_listed_all_else(second))
            assert (second.page("/readyz")[0], verdict(second, space)) == (503, 429)
            fault.close()

        with running_controller(cluster, before_ready=check) as second:
            assert verdict(second, space) == 403


def test_a_new_cap_counts_the_pods_that_are_there_in_any_number_of_namespaces(fleet, cluster, space):
    controller = fleet.start()
    assert fleet.try_pod(space, borrower(name="before"), dry_run=False)[0] == 201
    cap(fleet, [*(f"earlier-{number}" for number in range(150)), space], 200, controller)
    controller.await_calm()
    wait_for("the webhook", lambda: fleet.try_pod(space, borrower(101))[0] == 403)
    assert [fleet.try_pod(space, borrower(name=name), dry_run=False)[0] for name in "ab"] == [201, 403]
    cluster.delete(f"/api/v1/namespaces/{space}/pods/before", grace=0)
    wait_for("the room", lambda: fleet.try_pod(space, borrower())[0] == 201)

    cap(fleet, [space], 100)
    wait_for("the one cap that is left", lambda: fleet.try_pod(space, borrower())[0] == 403)
    assert verdict(controller, "earlier-0", 5000) == 200
