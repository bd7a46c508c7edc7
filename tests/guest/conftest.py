from collections.abc import Iterator

import pytest

from lab.guest import Guest


@pytest.fixture(scope="session")
def guest() -> Iterator[Guest]:
    """One machine for the whole suite, so each test must undo what it changes."""
    with Guest() as machine:
        yield machine
