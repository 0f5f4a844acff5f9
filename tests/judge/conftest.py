import pytest

from crosstest.judge.runner import Runner
from crosstest.sandbox.settings import Execution


@pytest.fixture(scope="session")
def runners(tmp_path_factory):
    """One for each kind of isolation, with stores of their own."""
    with (
        Runner(tmp_path_factory.mktemp("auto"), Execution(isolation="auto"), 1) as auto,
        Runner(tmp_path_factory.mktemp("case"), Execution(isolation="case"), 1) as case,
    ):
        yield auto, case


@pytest.fixture(scope="session")
def runner(runners):
    return runners[0]
