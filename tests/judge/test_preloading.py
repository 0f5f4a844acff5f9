"""A forked child inherits a thread pool's state but not its threads, and would wait on it for ever."""

import pytest

from crosstest.judge.runner import Runner
from crosstest.records.cells import Verdict
from crosstest.records.tasks import Task
from crosstest.sandbox.containers.images import ensure_image
from crosstest.sandbox.containers.launchers import launch
from crosstest.sandbox.settings import Execution

pytestmark = pytest.mark.slow

USES_EVERY_POOL = """
from qiskit import QuantumCircuit, transpile
from qiskit.quantum_info import SparsePauliOp
from qiskit.transpiler import CouplingMap
from qiskit_aer import AerSimulator

def f():
    circuit = QuantumCircuit(5)
    circuit.x(0)
    circuit.cx(0, range(1, 5))
    circuit.measure_all()
    routed = transpile([circuit, circuit], coupling_map=CouplingMap.from_line(5), basis_gates=["cx", "u"])
    SparsePauliOp("X" * 8).to_matrix()
    return AerSimulator().run(routed, shots=10).result().get_counts(1)
"""
COUNT = "import os; print(len(os.listdir('/proc/self/task')))"


def test_preloading_qiskit_starts_no_thread_though_using_it_does(tmp_path):
    image = ensure_image("qiskit")
    tmp_path.chmod(0o755)
    (tmp_path / "__main__.py").write_text("\n".join([image.preload, COUNT, USES_EVERY_POOL, "f()", COUNT]))
    with launch(image, Execution(), tmp_path) as container:
        before, after = map(int, container.communicate()[0].split())
    assert before == 1 < after


def test_one_container_transpiles_and_simulates_again_and_again(tmp_path):
    task = Task(task_id="1", prompt="", entry_point="f", test="", image="qiskit", time_limit=30)
    cases = [f"assert f() == {{'11111': 10}}, {number}" for number in range(6)]
    with Runner(tmp_path, Execution(), workers=1) as runner:
        cells = runner.cells(task, USES_EVERY_POOL, cases).result()
    assert [cell.verdict for cell in cells] == [Verdict.PASSED] * 6
