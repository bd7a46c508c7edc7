"""Runs kube-probe, which sees none of the user's clusters, proxies or service accounts."""

import itertools
import json
import os
import subprocess
import tempfile
import threading

from lab.checkout import built
from lab.waiting import PATIENCE_SECONDS, wait_for


class Probe:
    """Leaving a `with` block checks that it exits cleanly, and so that the sanitizers found nothing."""

    def __init__(self, kubeconfig=None, *, env=None, command=None, **options):
        if kubeconfig:
            options["kubeconfig"] = kubeconfig
        self.lines = []
        self._ids = map(str, itertools.count())
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.process = subprocess.Popen(
            command or [built("kube-probe"), json.dumps(options, default=str)],
            env={"PATH": os.environ["PATH"], "HOME": "/nonexistent", **{k: str(v) for k, v in (env or {}).items()}},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        assert self.finish() == 0, self.log()

    def finish(self):
        """Closes its stdin, and gives its exit status."""
        try:
            self.process.stdin.close()
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
            self._reader.join()

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def start(self, verb, **arguments):
        """Gives a command, and returns its id."""
        command_id = next(self._ids)
        print(json.dumps({"do": verb, "id": command_id, **arguments}), file=self.process.stdin, flush=True)
        return command_id

    def seen(self, command_id, what):
        return [line for line in self.lines if line.get("id") == command_id and line["what"] == what]

    def first(self, command_id, what):
        def arrived():
            assert self.process.poll() is None, self.log()
            return self.seen(command_id, what)

        return wait_for(f"the {what} of command {command_id}", arrived)[0]

    def state(self):
        return self.first(self.start("state"), "state")

    def send(self, path="/api/v1/namespaces/default", method="GET", **arguments):
        return self.first(self.start("send", method=method, path=path, **arguments), "reply")

    def _read(self):
        for line in self.process.stdout:
            self.lines.append(json.loads(line) if line.startswith('{"') else {"text": line.rstrip("\n")})


def plain_kubeconfig(folder, server):
    """For a server that needs no credentials."""
    path = folder / "plain.kubeconfig"
    contexts = [{"name": "a", "context": {"cluster": "a"}}]
    clusters = [{"name": "a", "cluster": {"server": server}}]
    path.write_text(json.dumps({"current-context": "a", "contexts": contexts, "clusters": clusters}))
    return path
