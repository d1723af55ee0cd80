import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data that DKRLVOC_DATA names."""
    folder = os.environ.get("DKRLVOC_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real data: set DKRLVOC_DATA to its folder")
    return Path(folder).resolve()
