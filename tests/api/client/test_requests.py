"""How the API client paces its requests and gets over faults."""

import time

import pytest

from tests.api.client.helpers import who
from tests.probe.driver import Probe, plain_kubeconfig
from tests.probe.fake_server import SILENCE, FakeServer, status


def test_a_429_is_repeated_after_retry_after_but_not_when_urgent_or_out_of_time(tmp_path):
    def answer(request):
        again = sum(earlier.path == request.path for earlier in server.requests) > 1
        return (200, {}) if again else (429, status(429, "slow down"), {"Retry-After": request.query["pause"]})

    with FakeServer(answer) as server, Probe(plain_kubeconfig(tmp_path, server.url)) as probe:
        assert probe.send("/patient?pause=1")["status"] == 200
        assert server.requests[1].time - server.requests[0].time >= 1
        assert probe.send("/urgent?pause=1", urgent=True)["status"] == 429
        reply = probe.send("/hurried?pause=60", timeoutMs=30_000)
        assert (reply["status"], reply["retryAfter"], reply["message"]) == (429, 60, "slow down")


def test_requests_keep_to_the_rate(tmp_path):
    with FakeServer(lambda _: (200, {})) as server, Probe(plain_kubeconfig(tmp_path, server.url), rate=20) as probe:
        started = time.monotonic()
        sent = [probe.start("send", method="GET", path=f"/{index}") for index in range(60)]
        assert {probe.first(one, "reply")["status"] for one in sent} == {200}
    assert server.requests[-1].time - started >= (60 - 40) / 20


def test_the_queue_is_bounded_and_an_urgent_request_passes_it(tmp_path):
    with (
        FakeServer(lambda request: (200, {}) if request.path == "/urgent" else SILENCE) as server,
        Probe(plain_kubeconfig(tmp_path, server.url), rate=1) as probe,
    ):
        queued = [probe.start("send", method="GET", path="/slow", timeoutMs=600_000) for _ in range(256)]
        assert probe.send("/slow")["message"] == "too many requests are waiting for the API server"
        assert probe.send("/urgent", urgent=True)["status"] == 200
        assert not any(probe.seen(one, "reply") for one in queued)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, "x" * (16 << 20)), "the reply is larger than the limit of 16Mi"),
        ((502, "<html>Authorization: Bearer s3cret</html>"), "HTTP status 502"),
        ((500, status(500, "a\nforged line" + "!" * 999)), "a\\x0aforged line" + "!" * 381 + "..."),
        (SILENCE, "no answer within 300ms"),
    ],
    ids=["huge", "gateway", "long", "silent"],
)
def test_a_bad_reply_gives_a_short_safe_message(answer, message, tmp_path):
    with FakeServer(lambda _: answer) as server, Probe(plain_kubeconfig(tmp_path, server.url)) as probe:
        assert probe.send(timeoutMs=300 if answer is SILENCE else 30_000)["message"] == message


def test_dead_idle_connections_cost_one_request_and_never_an_urgent_one(proxy, proxied):
    with Probe(proxied) as probe:
        assert [probe.send(urgent=True)["status"] for _ in range(3)] == [200] * 3
        assert proxy.connections == 3
        proxy.hang()
        probe.send(timeoutMs=300)
        assert probe.send()["status"] == 200
        proxy.hang()
        assert probe.send(urgent=True)["status"] == 200


def test_a_closed_idle_connection_costs_nothing(proxy, proxied):
    with Probe(proxied) as probe:
        assert who(probe) == "admin"
        proxy.cut()
        assert who(probe) == "admin"
