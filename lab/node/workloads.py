"""The container image of the node's test pods, which is also its sandbox image."""

import hashlib
import io
import json
import re
import subprocess
import tarfile
from collections.abc import Mapping
from pathlib import Path

from lab.checkout import built

WORKLOAD_IMAGE = "localhost/workloads:lab"


def workload_archive(busybox: bytes) -> bytes:
    """A static busybox and sublet-grow, for `ctr images import`. Its `sh` finds every applet without a link."""
    grow = built("bench/sublet-grow")
    libraries = re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", grow], text=True))
    files = {"bin/sh": busybox, "bin/sublet-grow": grow.read_bytes()}
    layer = _tar(files | {library[1:]: Path(library).read_bytes() for library in libraries})
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Entrypoint": ["/bin/sh", "-c", "exec sleep inf"], "Env": ["PATH=/bin"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [WORKLOAD_IMAGE], "Layers": ["layer.tar"]}]
    documents = {"config.json": json.dumps(config).encode(), "manifest.json": json.dumps(manifest).encode()}
    return _tar({"layer.tar": layer, **documents})


def _tar(files: Mapping[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755
            tar.addfile(member, io.BytesIO(content))
    return archive.getvalue()
