"""A service grows on a node that is full of batch. How many batch pods are lost, and does the kernel kill?"""

import subprocess
import time

from bench import console
from bench.peers.contenders import Contender
from bench.peers.stage import Stage
from lab.checkout import built
from lab.cluster.stand_in_kubelet import RunningPod
from lab.host.cgroups import Command, kernel_oom_kills
from lab.objects.api import Json

BATCH_PODS = 7
BATCH_MIB = 200
# Three batch pods must go to bring the pool under the threshold, and two to keep it within its limit.
SURGE_MIB = 900
RATES_MIB_PER_SECOND = (64, 512)


def measure(stage: Stage, contender: Contender, service: RunningPod, trials: int) -> list[Json]:
    results = []
    batch: list[RunningPod] = []
    for rate in RATES_MIB_PER_SECOND * trials:
        batch += [stage.start_batch(BATCH_MIB) for _ in range(BATCH_PODS - len(batch))]
        time.sleep(contender.rest_seconds + 1)
        kills = kernel_oom_kills()
        command: Command = [built("bench/sublet-grow"), "--to", str(SURGE_MIB), "--rate", str(rate)]
        grower = service.containers["main"].start(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert grower.stdout
        grower.stdout.readline()
        time.sleep(2 * (contender.period_seconds + contender.rest_seconds))
        lost = [pod for pod in batch if not pod.containers["main"].pids()]
        results.append(
            {"rate": rate, "lost": len(lost), "kills": kernel_oom_kills() - kills, "survived": grower.poll() is None}
        )
        console.progress(f"  {results[-1]}")
        grower.kill()
        grower.wait()
        for pod in lost:
            batch.remove(pod)
            stage.remove(pod)
    for pod in batch:
        stage.remove(pod)
    return results
