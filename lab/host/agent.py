"""The real standalone agent, in a scratch cgroup and with a state folder of its own.

with running_agent(memory_capacity="2Gi") as agent:
    job = agent.run("batch", ["sleep", "60"], name="nap")
    print(agent.await_pod("nap")["cgroups"])
"""

import json
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from lab.checkout import built
from lab.host.cgroups import Cgroup, Command, Stream, cgroup_of, scratch_cgroup
from lab.host.daemon import Daemon
from lab.objects.api import Json
from lab.waiting import PATIENCE_SECONDS, wait_for

WorkloadClass = Literal["service", "batch"]


class Agent(Daemon):
    """An agent that can be started and ended any number of times over one state folder."""

    def __init__(self, scratch: Cgroup, folder: Path, flags: Sequence[str | Path] = ()) -> None:
        super().__init__(folder / "agent.log")
        self.scratch = scratch
        # The agent nests its groups beneath this one. On v2 it must be alone there, so `sublet run` starts elsewhere.
        self.cgroup = scratch.child("agent")
        self.state_dir = folder / "state"
        self.flags = list(flags)
        self.wrapper: Command = []  # Goes before each of its commands.
        self._clients = scratch.child("clients")
        self._last_home = self.cgroup

    def command(self, verb: str, *arguments: str | Path) -> Command:
        return [*self.wrapper, built("sublet"), *verb.split(), "--state-dir", self.state_dir, *arguments]

    def agent_command(self) -> Command:
        return self.command("agent", "--standalone", "--cgroup-driver", "cgroupfs", *self.flags)

    def spawn(self) -> None:
        """Starts the agent without waiting for it."""
        # A v2 group that hands out controllers admits no process, so a successor starts where the last agent moved to.
        closed = self.cgroup.is_v2 and self.cgroup.read("cgroup.subtree_control")
        home = self._last_home if closed else self.cgroup
        with self._log_path.open("a") as log:
            self._adopt(home.start(self.agent_command(), stdout=log, stderr=log))

    def start(self) -> None:
        """Starts the agent and waits until it answers."""

        def answers() -> bool:
            self._check_alive()
            with suppress(OSError):
                return bool(self.status())
            return False

        self.spawn()
        wait_for("the agent to answer", answers)
        self._last_home = cgroup_of(self.process.pid)

    def restart(self) -> None:
        """Stops the agent if it is running, and starts another."""
        self.stop()
        self.start()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Holds the agent with SIGSTOP, and its watchdog too, which would otherwise take it for hung."""
        pids = [self.process.pid, *filter(None, [self.watchdog()])]
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGCONT)

    def watchdog(self) -> int | None:
        """Its process id, if there is one."""
        pid = self.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return int(children[0]) if children else None

    def restore(self) -> "subprocess.CompletedProcess[str]":
        return self.attempt("restore")

    def status(self) -> Json:
        """What `sublet status -o json` prints. It is polled, so it is asked for without starting that program."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(PATIENCE_SECONDS)
            connection.connect(f"/proc/{self.process.pid}/root{self.state_dir}/agent.sock")  # As the agent sees it.
            connection.sendall(b'{"request": "status"}\n')
            with connection.makefile() as answers:
                answer = answers.readline()
        if not answer:
            raise ConnectionError(f"the agent hung up:\n{self.log()}")
        status: Json = json.loads(answer)
        return status

    def pod(self, name: str) -> Json | None:
        """The status of the workload that `run` gave this name, if the agent lists it."""
        return next((pod for pod in self.status()["pods"] if pod["pod"] == f"run/{name}"), None)

    def await_pod(self, name: str) -> Json:
        return wait_for(f"the agent to list run/{name}", lambda: self.pod(name))

    def run(
        self,
        workload_class: WorkloadClass,
        command: Command,
        *,
        name: str | None = None,
        cpu: str | None = None,
        memory: str | None = None,
        host_ipc: bool = False,
        flags: Sequence[str] = (),
        stdin: Stream = subprocess.DEVNULL,
        stdout: Stream = subprocess.PIPE,
        stderr: Stream = subprocess.PIPE,
    ) -> "subprocess.Popen[str]":
        """Starts `sublet run`, with its output on text pipes unless told otherwise."""
        options = {"--class": workload_class, "--name": name, "--cpu": cpu, "--memory": memory}
        given = [word for flag, value in options.items() if value is not None for word in (flag, value)]
        run = self.command("run", *given, *flags, *["--host-ipc"] * host_ipc, "--", *command)
        return self._clients.start(run, stdin=stdin, stdout=stdout, stderr=stderr)

    def ask(self, verb: str, *arguments: str) -> Json:
        """What a command that must succeed prints as JSON."""
        answer = self.attempt(verb, *arguments, "-o", "json")
        if answer.returncode != 0:
            raise RuntimeError(f"sublet {verb} exited with {answer.returncode}:\n{answer.stderr}")
        return dict(json.loads(answer.stdout))

    def attempt(self, verb: str, *arguments: str) -> "subprocess.CompletedProcess[str]":
        command = self.command(verb, *arguments)
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False)


@contextmanager
def running_agent(*, policy: Path | None = None, memory_capacity: str | None = None) -> Iterator[Agent]:
    """An agent that answers. Leaving the block ends it and its workloads, and removes their cgroups and its state."""
    flags: list[str | Path] = []
    if policy:
        flags += ["--policy", policy]
    if memory_capacity:
        flags += ["--memory-capacity", memory_capacity]
    with (
        tempfile.TemporaryDirectory(prefix="sublet-") as folder,
        scratch_cgroup() as scratch,
        closing(Agent(scratch, Path(folder), flags)) as agent,
    ):
        agent.start()
        yield agent
