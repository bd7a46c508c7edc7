"""The far end of a guest's control channel. It is copied into the image, so it imports nothing from `lab`.

The host sends one request and waits for its reply. Each is a line of JSON, then `size` raw bytes.
"""

import contextlib
import ctypes
import fcntl
import io
import json
import os
import select
import signal
import subprocess
import threading
import time
from typing import IO, Any

PORT_NAME = "control"
MCL_CURRENT = 1

Header = dict[str, Any]
Message = tuple[Header, bytes]


def send(channel: io.BufferedIOBase, header: Header, body: bytes = b"") -> None:
    channel.write(json.dumps({**header, "size": len(body)}).encode() + b"\n")
    channel.write(body)
    channel.flush()


def receive(channel: io.BufferedIOBase) -> Message:
    line = channel.readline()
    if line.endswith(b"\n"):
        header = json.loads(line)
        body = channel.read(header["size"])
        if len(body) == header["size"]:
            return header, body
    raise EOFError("the control channel closed")


def _spawn(command: str, user: str | None) -> subprocess.Popen[bytes]:
    # Written as root, this also resets the floor to which an unprivileged process may lower its score.
    unprotect = "echo 0 >/proc/self/oom_score_adj; "
    if user is None:
        shell = [unprotect + command]
    else:
        # Unlike --command, --session-command stays in the process group that a timeout kills.
        shell = [unprotect + 'exec runuser --login --shell /bin/sh --session-command "$1" "$2"', "sh", command, user]
    return subprocess.Popen(
        ["/bin/sh", "-c", *shell],
        env={"PATH": os.environ["PATH"], "HOME": "/root", "USER": "root", "LOGNAME": "root", "LANG": "C.UTF-8"},
        cwd="/root",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


def _take(pipe: IO[bytes]) -> bytes:
    """All that a readable pipe holds now."""
    return os.read(pipe.fileno(), fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ))


def _discard(pipe: IO[bytes]) -> None:
    with pipe:
        while _take(pipe):
            pass


def _run(command: str, user: str | None, timeout: float) -> Message:
    deadline = time.monotonic() + timeout
    process = _spawn(command, user)
    assert process.stdout and process.stderr
    output = {process.stdout: bytearray(), process.stderr: bytearray()}
    open_pipes = list(output)
    exited = timed_out = False

    # The command ends when its shell does: background processes may hold the pipes for much longer.
    with open(os.pidfd_open(process.pid), "rb", buffering=0) as pidfd:
        while not exited:
            remaining = deadline - time.monotonic()
            if remaining <= 0 and not timed_out:
                timed_out = True
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            select.select([pidfd, *open_pipes], [], [], None if timed_out else remaining)
            exited = process.poll() is not None
            for pipe in select.select(open_pipes, [], [], 0)[0]:
                if data := _take(pipe):
                    output[pipe] += data
                else:
                    open_pipes.remove(pipe)
                    pipe.close()

    # Closing these would kill a background writer with SIGPIPE, and ignoring them would block it.
    for pipe in open_pipes:
        threading.Thread(target=_discard, args=(pipe,), daemon=True).start()

    stdout, stderr = output.values()
    returncode = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return {"returncode": returncode, "timed_out": timed_out, "stdout_size": len(stdout)}, bytes(stdout + stderr)


def _write(path: str, data: bytes, mode: int) -> None:
    # In cgroupfs a new folder is a new cgroup, and the kernel's files have modes of their own.
    ordinary = not path.startswith(("/proc/", "/sys/", "/dev/"))
    if ordinary:
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    with open(path, "wb") as file:
        if ordinary:
            os.fchmod(file.fileno(), mode)
        file.write(data)


def _answer(request: Header, body: bytes) -> Message:
    match request["op"]:
        case "run":
            return _run(request["command"], request["user"], request["timeout"])
        case "read":
            with open(request["path"], "rb") as file:
                return {}, file.read()
        case "write":
            _write(request["path"], body, request["mode"])
            return {}, b""
    raise ValueError(f"unknown operation {request['op']!r}")


def main() -> None:
    # Without swap, memory pressure evicts program text first, which would stall this process too.
    if ctypes.CDLL(None, use_errno=True).mlockall(MCL_CURRENT) != 0:
        raise OSError(ctypes.get_errno(), "mlockall")
    with open(f"/dev/virtio-ports/{PORT_NAME}", "r+b", buffering=0) as port:
        channel = io.BufferedRWPair(port, port)
        send(channel, {})
        while True:
            request = receive(channel)
            try:
                reply = _answer(*request)
            except OSError as error:
                reply = {"errno": error.errno, "error": error.strerror}, b""
            except (ValueError, MemoryError) as error:
                reply = {"errno": None, "error": repr(error)}, b""
            send(channel, *reply)


if __name__ == "__main__":
    main()
