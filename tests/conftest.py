import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real puzzles and published counts, which the project does not ship."""
    folder = os.environ.get("E2PAR_REFERENCE_DATA")
    if not folder:
        pytest.skip("E2PAR_REFERENCE_DATA is not set")
    return Path(folder).resolve()
