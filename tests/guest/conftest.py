from collections.abc import Iterator

import pytest

from lab.guest import Guest
from lab.in_guest import ship


@pytest.fixture(scope="session")
def guest() -> Iterator[Guest]:
    """One machine for the whole suite, so each test must undo what it changes."""
    with Guest() as machine:
        ship(machine)
        yield machine
