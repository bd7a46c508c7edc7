"""Do 16 jobs of 256Mi all finish in a pool of 1 GiB, and how soon, against the best fixed `xargs -P`?

With the queue, all 16 are started at once with no flag but --memory. Under xargs they run in the same pool with --now,
and only a number at which all 16 finish counts. A job fills 200 or 240 MiB, and then computes or sleeps for a second.

Exits with 1 unless every queued job finishes, within 1.3 times the best fixed number's time.
"""

import argparse
import subprocess
import sys
import time
from dataclasses import dataclass

from bench import console
from lab.host.agent import running_agent

JOBS = 16
MOST_RATIO = 1.3
AFTERWARDS = {
    "computes": "end = time.process_time() + 1\nwhile time.process_time() < end: pass",
    "sleeps": "time.sleep(1)",
}
INTERPRETER_MIB = 3


@dataclass(frozen=True)
class Pass:
    finished: int
    seconds: float


def run_all(mebibytes: int, afterwards: str, at_once: int, *flags: str) -> Pass:
    script = f"import time\nheld = b'x' * ({mebibytes - INTERPRETER_MIB} << 20)\n{afterwards}\nprint('done')"
    with running_agent(memory_capacity="1Gi") as agent:
        job = agent.command("run", "--class=batch", "--memory=256Mi", *flags, "--", sys.executable, "-S", "-c", script)
        began = time.monotonic()
        # Through a shell, since xargs stops at the first command that a signal ends.
        xargs = agent.scratch.child("xargs").start(
            ["xargs", "-n1", f"-P{at_once}", "sh", "-c", '"$@" || true', "sh", *job],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        printed, _ = xargs.communicate("job\n" * JOBS)
        return Pass(printed.count("done"), time.monotonic() - began)


def main() -> bool:
    parser = argparse.ArgumentParser(prog="python3 -m bench.memory.queue", description=__doc__)
    parser.add_argument("--fixed", type=console.count, nargs="+", default=[2, 3, 4, 5], help="the numbers for xargs")
    options = parser.parse_args()

    rows, verdicts = [], {}
    for what, afterwards in AFTERWARDS.items():
        for mebibytes in (200, 240):
            name = f"fills {mebibytes} MiB and {what}"
            console.progress(f"a job that {name}")
            queued = run_all(mebibytes, afterwards, JOBS)
            unqueued = run_all(mebibytes, afterwards, JOBS, "--now")
            fixed = {number: run_all(mebibytes, afterwards, number, "--now") for number in options.fixed}
            seconds, best = min((each.seconds, number) for number, each in fixed.items() if each.finished == JOBS)
            rows.append(
                {
                    "Each job": name,
                    "Finish with no queue": str(unqueued.finished),
                    "Finish in the queue": str(queued.finished),
                    "Seconds": f"{queued.seconds:.1f}",
                    "Best xargs": f"-P{best}, {seconds:.1f} s",
                    "Ratio": f"{queued.seconds / seconds:.2f}",
                }
            )
            verdicts[f"{name}: all finish within {MOST_RATIO} times"] = (
                queued.finished == JOBS and queued.seconds <= MOST_RATIO * seconds
            )
    print(console.table(rows), end="\n\n")
    return console.conclude(verdicts)


if __name__ == "__main__":
    console.run_main(main)
