"""Who may talk to an agent, and what an agent without rights says."""

import json
import os
import shutil
import socket
import stat
import subprocess

from lab.checkout import built

NOBODY = 65534


def as_nobody(rig, *arguments):
    """From a copy, since the checkout may be closed to other users."""
    rig.folder.chmod(0o755)
    program = shutil.copy(built("sublet"), rig.folder)
    options = {"user": NOBODY, "group": NOBODY, "extra_groups": [], "cwd": "/", "env": {}}
    return subprocess.run([program, *arguments], capture_output=True, text=True, timeout=60, **options)


def exchange(agent, request):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(agent.state_dir / "agent.sock"))
        connection.sendall(request)
        return json.loads(connection.makefile().readline())


def test_the_socket_admits_no_other_user_even_with_its_permissions_opened(agent):
    path = agent.state_dir / "agent.sock"
    assert [stat.S_IMODE(each.stat().st_mode) for each in (agent.state_dir, path)] == [0o700, 0o600]
    for modes in ((0o700, 0o600), (0o755, 0o666)):
        agent.state_dir.chmod(modes[0])
        path.chmod(modes[1])
        refused = as_nobody(agent, "status", "--state-dir", agent.state_dir)
        assert (refused.returncode, refused.stdout) == (1, "")
        assert "admits only its own user and root" in refused.stderr


def test_a_bad_request_is_refused_and_harms_nobody(agent):
    assert "at most 4096 bytes" in exchange(agent, b"x" * 4096)["error"]
    assert "not valid YAML" in exchange(agent, b"{\n")["error"]
    assert "does not know" in exchange(agent, b'{"request": "dance"}\n')["error"]
    escape = {"request": "run", "uid": "1", "name": "../../up", "class": "batch"}
    assert "not a valid name" in exchange(agent, json.dumps(escape).encode() + b"\n")["error"]
    agent.await_rounds()


def test_an_agent_without_rights_says_what_it_lacks(rig):
    rig.state_dir.mkdir(mode=0o700)
    os.chown(rig.state_dir, NOBODY, NOBODY)
    refused = as_nobody(rig, "agent", "--standalone", "--cgroup-driver", "cgroupfs", "--state-dir", rig.state_dir)
    assert refused.returncode == 1
    assert "cannot make groups beneath cgroup" in refused.stderr and "Delegate=yes" in refused.stderr


def test_a_state_folder_that_others_could_write_to_is_refused(rig):
    rig.state_dir.mkdir()
    rig.state_dir.chmod(0o777)
    assert "other users can write" in rig.restore().stderr
    rig.state_dir.chmod(0o700)
    os.chown(rig.state_dir, NOBODY, NOBODY)
    assert f"belongs to user {NOBODY}" in rig.restore().stderr
