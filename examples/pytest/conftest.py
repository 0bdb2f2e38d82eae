import os

import pytest


@pytest.fixture(scope="session")
def connect_options() -> dict[str, str]:
    """Points pytest-playwright at the daemon that `tine run` has started."""
    return {"endpoint": os.environ["TINE_ENDPOINT"]}
