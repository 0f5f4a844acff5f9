import pytest

import crosstest


@pytest.fixture(scope="session")
def judge():
    with crosstest.Judge(workers=1, time_limit=1) as shared:
        yield shared
