"""The fixtures notice an agent that dies."""

import signal

import pytest

from lab.host.daemon import DaemonError
from lab.waiting import wait_for


@pytest.mark.parametrize(("death", "notice"), [("SIGABRT", "close"), ("SIGTERM", "restart"), ("SIGKILL", "kill")])
def test_a_death_that_the_fixture_did_not_cause_is_an_error(agent, death, notice):
    agent.process.send_signal(signal.Signals[death])
    wait_for("it to die", lambda: agent.process.poll() is not None)
    with pytest.raises(DaemonError, match="died unasked"):
        getattr(agent, notice)()
