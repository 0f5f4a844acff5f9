"""Worked examples, end to end in the sandbox. The expected texts are worked out from the references."""

import ast

import pytest
from stages import add_examples, calls

from crosstest.datasets.settings import Examples
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution


def task(name, parameters, body, test, **fields):
    head = f'def f({parameters}):\n    """Do it."""\n'
    given = {"prompt": head, "head": head, "entry_point": "f", "reference": f"{head}    {body}\n", "time_limit": 4}
    return Task(task_id=name, test=test, **given | fields)


TASKS = [
    task("sum", "xs", "return sum(xs)", "assert f([1, 5, 9]) == 15\nassert f([2, 3]) == 5"),
    task("constant", "", "return {'b': (1.5, None), 'a': {3, 1}}", "assert f()['a'] == {1, 3}"),
    task("default", "flag=False", "return int(flag)", "assert f() == 0\nassert f(flag=True) == 1"),
    task("drawn", "n", "return -n", "import random\nfor _ in range(30):\n    assert f(random.randint(1, 4)) < 0"),
    task("coin", "", "import random; return ('id', random.random() < 0.5, random.random())", "assert f()"),
    task("clock", "", "import datetime; return [datetime.date.today().year]", "assert f()"),
    task("object", "", "return [object(), lambda: 0, iter([1, 2])]", "assert f()"),
    task("long", "", "return list(range(10**5)), 7**9999", "assert f()"),
    task("in place", "xs", "xs.sort()", "xs = [3, 1, 2]\nf(xs)\nassert xs == [1, 2, 3]"),
    task("file", "name", "import os; return os.path.exists(name)", "open('a', 'w').close()\nassert f('a')"),
    task("no reference", "x", "", "assert f(1)", reference=None),
    task("left out", "x", "return x", "assert f(1)", left_out="It is flaky."),
    task(
        "listed",
        "n",
        "return n * n",
        calls(*[([n], n * n) for n in (1, 2, 4, 5)]),
    ),
    Task(
        task_id="method",
        prompt="Double it.\n",
        head="class Solution:\n    def double(self, n):\n",
        entry_point="Solution().double",
        reference="class Solution:\n    def double(self, n):\n        return n and 2 + self.double(n - 1)\n",
        test="def check(g):\n    assert [g(n=n) for n in (1, 2, 4, 5)] == [2, 4, 8, 10]\ncheck(Solution().double)",
    ),
]


def run(root, tasks, settings):
    folder = Folder(root)
    write_view(folder.checked("mine"), tasks)
    add_examples(folder, "mine", settings, Execution())
    return {each.task_id: each for each in read_view(folder.tasks("mine"), Task)}


def rows(task):
    return sorted((each.call, each.result, each.overlaps_hidden_test) for each in task.examples)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("study")


@pytest.fixture(scope="module")
def found(root):
    return run(root, TASKS, Examples())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("constant", [("f()", "{'b': (1.5, None), 'a': {1, 3}}", True)]),
        ("default", [("f()", "0", True), ("f(flag=True)", "1", True)]),
        ("coin", [("f()", "('id', <bool>, <float>)", True)]),
        ("clock", [("f()", "<list[int]>", True)]),
        ("object", [("f()", "[<object>, <function <lambda>>, list_iterator([1, 2])]", True)]),
        ("listed", [("f(3)", "9", False)]),
        ("method", [("Solution().double(n=3)", "6", False)]),
        ("file", []),
        ("no reference", []),
    ],
)
def test_examples(found, name, expected):
    assert rows(found[name]) == expected


def test_new_inputs_are_preferred_and_their_results_are_right(found):
    assert len(found["sum"].examples) == 2
    for call, result, overlaps in rows(found["sum"]):
        numbers = ast.literal_eval(call[1:])
        assert numbers not in ([1, 5, 9], [2, 3]) and not overlaps
        assert numbers == sorted(numbers) and int(result) == sum(numbers)
    call, result, _ = rows(found["in place"])[0]
    assert result == f"None, and xs is now {sorted(ast.literal_eval(call[1:]))}"


def test_inputs_that_the_hidden_test_draws_count_as_its_own(found):
    assert {overlaps for *_, overlaps in rows(found["drawn"])} == {True}


def test_a_long_result_is_cut(found):
    [(_, result, _)] = rows(found["long"])
    assert result.startswith("([0, 1, 2, ") and result.endswith("... 100000 items in all], <int of 28071 bits>)")
    assert len(result) < 300


def test_only_prompt_head_and_examples_change(found):
    kept = [each for each in TASKS if each.left_out is None]
    assert list(found) == [each.task_id for each in kept]
    for before in kept:
        undo = {"prompt": before.prompt, "head": before.head, "examples": []}
        assert found[before.task_id].model_copy(update=undo) == before
    assert found["listed"].prompt == found["listed"].head
    assert found["listed"].head == 'def f(n):\n    """Do it.\n\n    Worked example:\n    >>> f(3)\n    9\n    """\n'


def test_with_overlap_forbidden_only_shapes_stand_in(root, found):
    strict = run(root, TASKS, Examples(allow_overlap=False))
    assert not any(example.overlaps_hidden_test for each in strict.values() for example in each.examples)
    assert rows(strict["coin"]) == [("f()", "<tuple[str, bool, float]>", False)]
    assert rows(strict["constant"]) == [("f()", "<dict[str, set or tuple]>", False)]
    assert rows(strict["drawn"]) == [("f(...)", "<int>", False)]
    assert strict["sum"] == found["sum"]


def test_an_empty_store_gives_the_same_examples(tmp_path, found):
    assert run(tmp_path, TASKS[:5], Examples()) == {each.task_id: found[each.task_id] for each in TASKS[:5]}


def test_with_no_examples_tasks_are_only_copied(tmp_path):
    assert list(run(tmp_path, TASKS, None).values()) == [each for each in TASKS if each.left_out is None]
    assert not Folder(tmp_path).store.exists()


@pytest.mark.slow
def test_qiskit_objects(tmp_path):
    preamble = (
        "from math import pi\nfrom qiskit import QuantumCircuit\nfrom qiskit.quantum_info import *\n"
        "from qiskit_aer import AerSimulator\n"
        "def bell():\n    qc = QuantumCircuit(2)\n    qc.h(0)\n    qc.cx(0, 1)\n    return qc\n"
    )
    bodies = {
        "circuit": "qc = bell(); qc.rz(-pi / 4, 1); qc.measure_all(); return qc",
        "state": "qc = bell(); qc.z(0); return Statevector(qc)",
        "random": "return random_statevector(4)",
        "counts": "qc = bell(); qc.measure_all(); return AerSimulator().run(qc, shots=200_000).result().get_counts()",
    }
    tasks = [task(name, "", body, "assert f() is not None") for name, body in bodies.items()]
    tasks.append(task("argument", "qc", "return qc.inverse()", "qc = bell()\nqc.rx(1, 0)\nassert f(qc).size() == 3"))
    tasks = [each.model_copy(update={"image": "qiskit", "preamble": preamble}) for each in tasks]
    found = run(tmp_path, tasks, Examples(count=1))
    assert {name: found[name].examples[0].result for name in bodies} == {
        "circuit": "QuantumCircuit(qubits q[2], clbits meas[2]: h q[0]; cx q[0] q[1]; rz(-pi/4) q[1]; barrier; "
        "measure q[0] -> meas[0]; measure q[1] -> meas[1])",
        "state": "Statevector(0.7071|00> - 0.7071|11>)",
        "random": "<Statevector on 2 qubits>",
        "counts": "Counts({'00': <about 100000>, '11': <about 100000>}, adding up to 200000)",
    }
    [example] = found["argument"].examples
    assert example.call.startswith("qc = QuantumCircuit(2); qc.h(") and example.call.endswith(")\nf(qc)")
    assert example.result.startswith("QuantumCircuit(qubits q[2]: rx(-") and not example.overlaps_hidden_test
