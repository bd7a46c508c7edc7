"""The examples that need the controller, applied as the manual says."""

from lab.objects.api import BATCH_CPU
from lab.waiting import wait_for
from tests.api.controller.rig import ASKS, manifest
from tests.cases.examples import example


def test_spark_executors_and_ci_jobs_borrow_up_to_their_caps(fleet, cluster):
    fleet.start()
    fleet.lend()
    cluster.kubectl("apply", "-f", example("onboarding.yaml"), "-f", example("ci.yaml"))
    for space, job, spared, cap in (
        ("spark", {"spark-role": "executor"}, {"spark-role": "driver"}, 200),
        ("ci", {}, {"role": "manager"}, 64),
    ):
        fleet.namespace(space)
        whole_cap = manifest(labels=job, resources={"requests": {"cpu": str(cap)}})
        assert BATCH_CPU in fleet.admitted(space, whole_cap)["spec"]["containers"][0]["resources"]["requests"]
        too_much = manifest(labels=job, resources={"requests": {"cpu": str(cap + 1)}})
        wait_for("the cap", lambda space=space, pod=too_much: fleet.try_pod(space, pod)[0] == 403)

        def is_spared(space=space, labels=spared):
            return fleet.try_pod(space, manifest(labels=labels))[1]["spec"]["containers"][0]["resources"] == ASKS

        wait_for("the pod that is left as it is", is_spared)


def test_the_rollout_starts_with_a_tenth_of_the_pods(fleet, cluster):
    fleet.start()
    cluster.kubectl("apply", "-f", example("default.yaml"))
    fleet.await_status(observedGeneration=1)
    cluster.kubectl("apply", "-f", example("rollout.yaml"))
    canary = fleet.await_status("burst", step="1/2")["canary"]
    assert (canary["basisPoints"], canary["by"]) == (1000, "pods")
