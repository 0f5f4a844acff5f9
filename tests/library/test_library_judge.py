import asyncio
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import crosstest
from crosstest.errors import InputError, JobError
from crosstest.sandbox.container import Container

ADD = {"prompt": "Write add(a, b).", "test": "assert add(1, 2) == 3\nassert add(2, 5) == 7"}
IN_PROCESS = ADD | {"test": "for n in range(3):\n    assert add(n, 1) == n + 1"}
SCRIPT = {"id": 7, "prompt": "Double it.", "tests": [{"input": "2", "output": "4"}, {"input": "5", "output": "10"}]}
CODE = {"task_id": "c", "prompt": 'def add(a, b):\n    """The sum."""\n', "test": ADD["test"]}
PLUS = CODE | {"entry_point": "add", "canonical_solution": "    return a + b\n", "atol": 0}
PLUS |= {"base_input": [[1, 2]], "plus_input": [[2**70, 1]]}
RIGHT, WRONG = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a - b\n"


@pytest.mark.parametrize(
    ("task", "reply", "verdict", "protected"),
    [
        (ADD, RIGHT, "passed", True),
        (ADD, f"First:\n```python\n{WRONG}```\nNo, this:\n```python\n{RIGHT}```", "passed", True),
        (ADD, WRONG, "failed", True),
        (ADD, "I cannot say.", "no_code", True),
        (ADD, f"<think>\n```python\n{RIGHT}```\nBut", "no_code", True),
        (ADD, "def add(a, b):\n    while True: pass", "timeout", True),
        (IN_PROCESS, RIGHT, "passed", False),
        (CODE, "    return a + b\n", "passed", True),
        (PLUS, RIGHT, "passed", True),
        (PLUS, "def add(a, b):\n    return min(a + b, 99)", "failed", True),
        (SCRIPT, "print(2 * int(input()))", "passed", True),
        (SCRIPT | {"tests": np.array(SCRIPT["tests"]), "id": np.int64(7)}, "print(4)", "failed", True),
    ],
)
def test_verdicts(judge, task, reply, verdict, protected):
    result = judge.run(task, reply)
    assert (result.verdict, result.passed, result.protected) == (verdict, verdict == "passed", protected)
    assert bool(result.message) == (verdict != "passed")


@pytest.mark.parametrize(
    ("task", "reply", "said"),
    [
        (None, RIGHT, "A task is a dict"),
        ({"prompt": "Write add(a, b).", "entry_point": "add"}, RIGHT, "no 'test'"),
        (ADD | {"test": "assert add(1, 2) =="}, RIGHT, "Python"),
        (ADD | {"reference": WRONG}, RIGHT, "Its reference fails"),
        (ADD | {"test": "assert not add(1, 2)"}, RIGHT, "A stub"),
        (ADD | {"preamble": "import no_such_library"}, RIGHT, "lacks no_such_library"),
        (ADD, None, "a reply is text"),
    ],
)
def test_a_bad_task_spoils_only_its_own_result(judge, task, reply, said):
    before, bad, after = judge.run_many([(ADD, RIGHT), (task, reply), (ADD, WRONG)])
    assert (before.verdict, bad.verdict, bad.passed, after.verdict) == ("passed", None, None, "failed")
    assert said in bad.message


def test_a_task_is_known_by_its_contents(judge):
    def edited():
        task = dict(CODE)
        for total in (3, -1):
            task["test"] = f"assert add(1, 2) == {total}"
            yield task, RIGHT

    assert [result.passed for result in judge.run_many(edited())] == [True, False]


def test_results_come_lazily_and_in_order(judge):
    numbers = itertools.count()
    results = judge.run_many((ADD, f"def add(a, b):\n    return a + b + {number} % 2") for number in numbers)
    assert [result.passed for result in itertools.islice(results, 10)] == [True, False] * 5
    assert next(numbers) < 100
    results.close()


def test_threads_and_asyncio(judge):
    replies = [RIGHT, WRONG] * 5

    async def together():
        return await asyncio.gather(*(judge.arun(ADD, reply) for reply in replies))

    with ThreadPoolExecutor(4) as threads:
        threaded = list(threads.map(lambda reply: judge.run(ADD, reply), replies))
    assert threaded == asyncio.run(together())
    assert [result.passed for result in threaded] == [True, False] * 5


def test_a_fault_of_the_sandbox_is_no_verdict(judge, monkeypatch):
    def stopped(*_):
        raise JobError("The sandbox stopped")

    judge.run(ADD, RIGHT)
    with monkeypatch.context() as patch:
        patch.setattr(Container, "ask", stopped)
        with pytest.raises(JobError, match="The sandbox stopped"):
            list(judge.run_many([(ADD, RIGHT)]))
    assert judge.run(ADD, RIGHT).passed


def test_a_judge_that_is_sent_twice_arrives_as_one(judge):
    assert pickle.loads(pickle.dumps(judge)) is pickle.loads(pickle.dumps(judge)) is not judge


@pytest.mark.parametrize(
    ("settings", "said"),
    [({"timelimit": 3}, "Did you mean 'time_limit'"), ({"time_limit": 0}, "time_limit is 0"), ({"workers": 0}, "is 0")],
)
def test_bad_settings(settings, said):
    with pytest.raises(InputError, match=said):
        crosstest.Judge(**settings)


def test_a_closed_judge_says_so():
    with crosstest.Judge() as closed:
        pass
    with pytest.raises(InputError, match="closed"):
        closed.run(ADD, RIGHT)
