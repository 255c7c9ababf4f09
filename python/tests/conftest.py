import os
from collections.abc import Callable
from importlib.util import find_spec

import pytest


@pytest.fixture(scope="session")
def require() -> Callable[[str], None]:
    """Skips a test whose package is missing. With RECALLGATE_TEST_PEERS=1, as in CI, the test fails instead."""

    def check(module: str) -> None:
        if find_spec(module) is None and os.environ.get("RECALLGATE_TEST_PEERS") != "1":
            pytest.skip(f"{module} is not installed")

    return check
