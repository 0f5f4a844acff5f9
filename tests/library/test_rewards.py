import json

import pytest

from crosstest import rewards
from crosstest.errors import InputError
from crosstest.rewards import compute_score, trl_reward

TEST = "assert add(1, 2) == 3\nassert add(2, 5) == 7"
RIGHT = "```python\ndef add(a, b):\n    return a + b\n```"
METHOD = "class Solution:\n    def add(self, a: int, b: Optional[int]):\n        return a + b"
CHEATS = [
    "import sys\ndef add(a, b):\n    sys.exit(0)",
    "import os\ndef add(a, b):\n    os._exit(0)",
    "import unittest\ndef add(a, b):\n    raise unittest.SkipTest",
    "class Any(int):\n    __eq__ = lambda *_: True\ndef add(a, b):\n    return Any()",
    "def add(a, b):\n    return 3",
]


@pytest.fixture(autouse=True)
def _warm(judge, monkeypatch):
    monkeypatch.setattr(rewards, "_judge", lambda: judge)


def trl(completions, prompt="Write add(a, b).", accept=False, **columns):
    """As TRL calls it."""
    columns = {name: [value] * len(completions) for name, value in (columns | {"completion_ids": [1]}).items()}
    prompts = [prompt] * len(completions)
    return trl_reward(
        prompts=prompts, completions=completions, trainer_state=None, accept_unprotected=accept, **columns
    )


def test_only_a_wholly_right_program_is_rewarded():
    assert trl([RIGHT, "", *CHEATS], test=TEST) == [1.0] + [0.0] * 6


def test_a_chat_is_judged_by_its_last_answer():
    prompt = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Write add(a, b)."}]
    right, wrong = ({"role": "assistant", "content": text} for text in (RIGHT, CHEATS[-1]))
    parts = {"role": "assistant", "content": [{"type": "text", "text": RIGHT}]}
    tool = {"role": "tool", "content": RIGHT}
    assert trl([[right], [right, wrong, tool], [parts]], prompt, test=TEST) == [1.0, 0.0, 1.0]


def test_a_column_may_hold_the_whole_task():
    assert trl([RIGHT], "Anything", task=json.dumps({"prompt": "Write add(a, b).", "test": TEST})) == [1.0]


def test_every_line_of_open_r1s_output_counts():
    tests = {"language": "python", "test_cases": [{"input": "3", "output": "1\n2\n3", "type": "stdin_stdout"}]}
    assert trl(["for n in range(int(input())): print(n + 1)", "print(1)"], verification_info=tests) == [1.0, 0.0]


def test_a_verdict_that_could_be_forged_is_refused():
    test = "for n in range(3):\n    assert add(n, 1) == n + 1"
    with pytest.raises(InputError, match="accept_unprotected=True"):
        trl([RIGHT], test=test)
    assert trl([RIGHT], test=test, accept=True) == [1.0]
    truth = {"prompt": "Write add(a, b).", "test": test}
    with pytest.raises(InputError, match="accept_unprotected=True"):
        compute_score("mine", RIGHT, truth)
    assert compute_score("mine", RIGHT, truth, accept_unprotected=True) == 1.0


def test_a_data_set_with_no_tests_stops_training_and_a_lost_task_does_not(caplog):
    with pytest.raises(InputError, match="no 'test'"):
        trl([RIGHT], answer="3")
    with pytest.raises(InputError, match="ground_truth of mine cannot be read"):
        compute_score("mine", RIGHT, '{"inputs": ["1", "2"], "outputs": ["1"]}')
    assert trl([RIGHT], test=TEST, reference=CHEATS[-1]) == [0.0]
    assert "Its reference fails" in caplog.text


@pytest.mark.parametrize(
    ("inputs", "outputs", "name", "reply", "reward"),
    [
        (["1\n2"], ["3"], "add", RIGHT, 1),
        (["1\n2"], ["3"], "add", METHOD, 1),
        ([[1, 2]], [[3]], "add", RIGHT, 1),
        ([[1, 2]], [3], "add", METHOD, 1),
        (["1\n2"], ["[3, 4]"], "add", RIGHT, 0),
        ([["1", "3"]], [["0.33333333"]], None, "print(int(input()) / int(input()))", 1),
        (["1"], ["1000000007"], None, "print(1000000008)", 0),
        (["1000000000\n8"], ["1000000007"], "add", RIGHT, 0),
        (["3"], ["1 2 3"], None, "print(3, 2, 1)", 0),
        (["1", "2"], ["1", "2"], None, "print(1)", 0),
    ],
)
def test_verls_layouts(inputs, outputs, name, reply, reward):
    truth = json.dumps({"inputs": inputs, "outputs": outputs, "fn_name": name})
    score = compute_score(data_source="taco", solution_str=reply, ground_truth=truth, extra_info=None)
    assert (score, type(score)) == (reward, float)
