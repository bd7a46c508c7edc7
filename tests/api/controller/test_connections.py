"""Many, idle and slow clients of the webhook."""

import contextlib
import http.client
import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from lab.ports import LOOPBACK
from lab.waiting import PATIENCE_SECONDS, wait_for
from tests.api.controller.caller import ask, connect, dropped, post, review
from tests.api.controller.rig import manifest, onboard_all

REVIEW = review(manifest())
ROOM_FOR_64 = {"most_open_files": 128}


def is_patched(answer):
    return "patch" in json.loads(answer[1])["response"]


def await_drop(controller, reason):
    wait_for(f"the metric to say {reason}", lambda: reason in dropped(controller))
    wait_for(f"the log to say {reason}", lambda: f"request(s) ({reason}): " in controller.log())


def test_hundreds_of_connections_at_once_are_all_answered(fleet):
    controller = fleet.start()
    onboard_all(fleet)
    with contextlib.ExitStack() as stack:
        links = [stack.enter_context(connect(controller)) for _ in range(300)]
        assert all(is_patched(ask(link, REVIEW)) for link in links)
    assert dropped(controller) == {}


def test_finished_connections_take_no_room_and_open_ones_are_used_again(fleet):
    controller = fleet.start(**ROOM_FOR_64)
    onboard_all(fleet)

    def is_kept():
        with connect(controller) as link:
            return is_patched(ask(link, REVIEW)) and link.sock is not None and is_patched(ask(link, REVIEW))

    wait_for("a connection that is young enough to be kept", is_kept)
    with connect(controller) as first:
        assert all(is_patched(post(controller, REVIEW)) for _ in range(150))
        assert is_patched(ask(first, REVIEW))
    assert dropped(controller) == {}


@pytest.mark.slow
def test_it_stops_cleanly_in_the_middle_of_answering(fleet):
    """The sanitized build fails at its exit if it has leaked."""

    def ask_until_it_stops(controller, answers):
        with contextlib.suppress(OSError, http.client.HTTPException), connect(controller) as link:
            while True:
                answers.append(ask(link, "{}"))

    for _ in range(8):
        controller, answers = fleet.start(), []
        with ThreadPoolExecutor() as pool:
            for _ in range(4):
                pool.submit(ask_until_it_stops, controller, answers)
            wait_for("answers", answers.copy)
            controller.stop()
        assert controller.process.returncode == 0


def test_idle_and_slow_clients_make_way_for_the_api_server_and_it_shows(fleet):
    controller = fleet.start(**ROOM_FOR_64)
    onboard_all(fleet)
    with contextlib.ExitStack() as stack:
        for _ in range(40):
            stack.enter_context(socket.create_connection((LOOPBACK, controller.webhook_port), PATIENCE_SECONDS))
            stack.enter_context(connect(controller))
            slow = stack.enter_context(connect(controller))
            slow.send(b'POST /mutate HTTP/1.1\r\nContent-Length: 999\r\n\r\n{"kind"')
        assert "sublet.io/admitted-by" in fleet.try_pod("default")[1]["metadata"]["annotations"]
        await_drop(controller, "crowded")
        await_drop(controller, "slow")
        assert slow.sock.recv(1) == b""


def test_unfinished_bodies_cannot_fill_its_memory(fleet):
    controller = fleet.start()
    onboard_all(fleet)
    with contextlib.ExitStack() as stack:
        for _ in range(40):
            with contextlib.suppress(OSError):
                link = stack.enter_context(connect(controller))
                link.send(b"POST /mutate HTTP/1.1\r\nContent-Length: 2000001\r\n\r\n" + b" " * 2_000_000)
        await_drop(controller, "crowded")
        assert is_patched(post(controller, REVIEW))


def test_a_caller_that_gave_up_shows(fleet):
    controller = fleet.start()
    with connect(controller) as link:
        controller.process.send_signal(signal.SIGSTOP)
        os.waitpid(controller.process.pid, os.WUNTRACED)
        try:
            link.request("POST", "/mutate", json.dumps(REVIEW))
            link.sock.shutdown(socket.SHUT_WR)
        finally:
            controller.process.send_signal(signal.SIGCONT)
        await_drop(controller, "abandoned")
