"""Output digests: which returned values count as the same."""

import pytest

from crosstest.records.tasks import Task

TASK = Task(task_id="t", prompt="", entry_point="f", test="")
IDENTITY = """\
class Node:
    def __init__(self, value, next=None):
        self.value, self.next = value, next

def f(value):
    return value
"""
SETUP = """\
from collections import Counter, OrderedDict, namedtuple
from decimal import Decimal
from fractions import Fraction
import numpy as np
Node = __from_program__("Node")

def chain(*values):
    node = None
    for value in reversed(values):
        node = Node(value, node)
    return node

def ring(value):
    node = Node(value)
    node.next = node
    return node
"""
# Values agree within a group, and differ between groups.
GROUPS = [
    ["2", "2.0", "2.0000001", "np.int64(2)", "np.float32(2)", "Fraction(2)", "Decimal('2.0')", "2 + 0j"],
    ["2.0001"],
    ["0.3", "0.1 + 0.2", "Fraction(3, 10)"],
    ["0", "-0.0"],
    ["1234567", "1234567.0"],
    ["1234568"],
    ["1.0000001e30", "1e30"],
    ["10 ** 5000"],
    ["10 ** 5000 + 1"],
    ["float('nan')", "np.nan"],
    ["float('inf')"],
    ["True", "np.True_"],
    ["'2'", "np.str_('2')"],
    ["b'2'", "bytearray(b'2')"],
    ["[1, 2]", "[1.0, np.int8(2)]"],
    ["[2, 1]"],
    ["['1, 2']"],
    ["[None]"],
    ["(1, 2)", "namedtuple('P', 'x y')(1, 2)"],
    ["{0, 8}", "{8, 0}", "frozenset([8.0, 0])"],
    ["{'a': 1, 'b': 2}", "{'b': 2.0, 'a': 1}", "Counter('abb')", "OrderedDict(b=2, a=1)"],
    ["{'a': 2, 'b': 1}"],
    ["np.arange(2000)", "np.arange(2000.0)"],
    ["np.where(np.arange(2000) == 1000, 0, np.arange(2000))"],
    ["np.arange(2000).reshape(2, -1)"],
    ["object()", "(object())"],
    ["chain(*range(3000))", "chain(*map(float, range(3000)))"],
    ["chain(*range(2999), 0)"],
    ["ring(1)", "ring(1.0)"],
    ["[0] * 10**7", "[0.0] * 10**7"],
    ["[0] * (10**7 + 1)"],
    ["'x' * 10**8"],
    ["range(10**15)"],
]


def outputs(runner, cases, program=IDENTITY, **options):
    return [cell.output for cell in runner.cells(TASK, program, cases, **options).result()]


def check_groups(runner, task, groups, setup=""):
    cells = runner.cells(task, IDENTITY, [f"f({value})" for group in groups for value in group], setup=setup).result()
    assert {(cell.verdict, cell.message) for cell in cells} == {("passed", "")}
    found = (cell.output for cell in cells)
    digests = {group[0]: {next(found) for _ in group} for group in groups}
    assert {value: len(each - {None}) for value, each in digests.items()} == dict.fromkeys(digests, 1)
    assert len(set().union(*digests.values())) == len(groups)


def test_values_agree_in_canonical_form(runner):
    check_groups(runner, TASK, GROUPS, SETUP)


@pytest.mark.parametrize("case", ["f(None)", "f()", "assert 1", "assert list(f(x for x in [1])) == [1]"])
def test_some_cells_have_no_output(runner, case):
    assert outputs(runner, [case]) == [None]


def test_an_output_is_what_the_calls_returned_whatever_the_verdict(runner):
    cases = ["assert f([1]) == [1]", "assert f([1]) == 5", "f([1]).append(2)", "f([1]), f([1])"]
    passed, failed, changed_later, twice = outputs(runner, cases)
    assert passed == failed == changed_later != twice


def test_inner_calls_are_no_output(runner):
    direct, recursive = (
        outputs(runner, ["f(3)"], p) for p in ("def f(n): return 0", "def f(n): return n and f(n - 1)")
    )
    assert direct == recursive != [None]


def test_a_digest_is_not_charged(runner):
    program = "big = [0.1] * 150_000\ndef f(): return big"
    [cell] = runner.cells(TASK, program, ["f()"], time_limit=0.05).result()
    assert cell.verdict == "passed" and cell.output


QUANTUM = """\
import pandas as pd
from qiskit import QuantumCircuit
from qiskit.quantum_info import Statevector

def bell(angle=0.5, target=1, name=None):
    circuit = QuantumCircuit(3, name=name)
    circuit.h(0)
    circuit.rx(angle, 0)
    circuit.cx(0, target)
    return circuit

def boxed(inner):
    circuit = QuantumCircuit(3)
    circuit.append(inner.to_gate(), range(3))
    return circuit

def table(middle=500, column="a"):
    return pd.DataFrame({column: [*range(500), middle, *range(500)], "b": "text"})
"""
QUANTUM_GROUPS = [
    ["bell()", "bell(0.50000001)", "bell(name='mine')"],
    ["bell(0.6)"],
    ["bell(target=2)"],
    ["boxed(bell())", "boxed([bell(), bell()][1])"],
    ["boxed(bell(0.6))"],
    ["Statevector(bell())", "Statevector(bell().decompose())"],
    ["Statevector(bell(0.6))"],
    ["table()", "table(500.0)"],
    ["table(0)"],
    ["table(column='c')"],
    ["table().a"],
]


@pytest.mark.slow
def test_circuits_and_frames_agree_by_value(runner):
    task = TASK.model_copy(update={"image": "qiskit", "preamble": QUANTUM})
    check_groups(runner, task, QUANTUM_GROUPS)
