from collections.abc import Iterator

import pytest

from lab.guest.cluster import guest_with_cluster
from lab.guest.machine import Guest
from lab.guest.run import ship


@pytest.fixture(scope="session")
def guest() -> Iterator[Guest]:
    """One machine for the whole suite, so each test must undo what it changes."""
    with guest_with_cluster() as machine:
        ship(machine)
        yield machine
