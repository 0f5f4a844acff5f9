import ast
from functools import cache

import pytest

from crosstest.datasets.benchmarks import BENCHMARKS
from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.harness.python.values import decode
from crosstest.records.case_text import arguments_text
from crosstest.records.views import write_view
from crosstest.system.rows import read_rows


@cache
def tasks_of(benchmark):
    return {task.task_id: task for task in read_tasks(Dataset(benchmark=benchmark))}


def test_the_study_files_schema_names_the_benchmarks_of_the_table():
    assert Dataset.model_json_schema()["properties"]["benchmark"]["anyOf"][0]["enum"] == list(BENCHMARKS)


@pytest.mark.parametrize(
    ("benchmark", "count", "image", "left_out"),
    [
        ("starter", 20, "base", []),
        ("humaneval", 164, "base", []),
        ("humaneval-plus", 164, "base", []),
        ("mbpp-plus", 378, "base", []),
        ("leetcode", 228, "base", []),
        ("odex", 439, "odex", ["22676_1", "22676_2", "22676_3", "22676_4", "2805231", "7243750"]),
        ("qiskit-sim", 151, "qiskit", [f"qiskitHumanEval/{n}" for n in (43, 97, 98, 122, 129, 133, 134, 146)]),
        (
            "bigcodebench-hard",
            148,
            "bigcodebench",
            [f"BigCodeBench/{n}" for n in (101, 147, 177, 590, 655, 1012, 1040)],
        ),
    ],
)
def test_each_benchmark_is_whole(data, benchmark, count, image, left_out):
    tasks = tasks_of(benchmark).values()
    assert (len(tasks), BENCHMARKS[benchmark].size) == (count, count - len(left_out))
    assert {task.image for task in tasks} == {image}
    assert [task.task_id for task in tasks if task.left_out] == left_out


@pytest.mark.parametrize("benchmark", ["humaneval", "mbpp-plus", "leetcode", "odex", "qiskit-sim", "bigcodebench-hard"])
def test_a_format_is_recognised_by_path_and_our_copy_reads_back(data, tmp_path, benchmark):
    (tmp_path / "any name").symlink_to(data / BENCHMARKS[benchmark].file)
    tasks = read_tasks(Dataset(path=str(tmp_path / "any name")))
    assert tasks == list(tasks_of(benchmark).values())
    write_view(tmp_path / "ours.jsonl", tasks)
    assert read_tasks(Dataset(path=str(tmp_path / "ours.jsonl"))) == tasks


@pytest.mark.parametrize(
    ("task_id", "arguments"),
    [
        ("Mbpp/2", "(3, 4, 5, 6), (5, 7, 4, 10)"),
        ("Mbpp/106", "[5, 6, 7], (9, 10)"),
        ("Mbpp/124", "0.0, complex(0.0, 1.0)"),
        ("Mbpp/278", "(1, 5, 7, (4, 6), 10)"),
    ],
)
def test_mbpp_inputs_get_their_types_back(data, task_id, arguments):
    assert arguments_text(tasks_of("mbpp-plus")[task_id].test.cases[0]) == arguments


def test_mbpp_inputs_equal_the_calls_in_the_original_assertions(data):
    """The file's `assertion` field still has the tuples that its JSON inputs lost."""
    compared, differing = 0, []
    for row in read_rows(data / "MbppPlus-v0.2.0.jsonl.gz"):
        task = tasks_of("mbpp-plus")[row.fields["task_id"]]
        try:
            nodes = ast.walk(ast.parse(row.fields["assertion"]))
            call = next(n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) == task.entry_point)
            original = [ast.literal_eval(argument) for argument in call.args]
            ours = [decode(each.arguments) for each in task.test.cases[: task.test.count - task.test.extra]]
        except (ValueError, SyntaxError, StopIteration):
            continue
        compared += 1
        if original not in ours:
            differing.append(task.task_id)
    assert compared > 360
    # EvalPlus itself changed the input of 87, and passes lists to the other four.
    assert differing == ["Mbpp/87", "Mbpp/98", "Mbpp/104", "Mbpp/140", "Mbpp/145"]


def test_prompts_and_preambles(data):
    assert tasks_of("humaneval")["HumanEval/32"].preamble.startswith("import math\ndef poly(")
    assert "find_zero" not in tasks_of("humaneval")["HumanEval/32"].preamble
    rooks = tasks_of("leetcode")["maximum-value-sum-by-placing-three-rooks-i"]
    assert rooks.prompt.startswith("You are given a m x n") and rooks.head in rooks.prompt
    assert "import SortedList" in rooks.preamble and "import" not in rooks.prompt
    gap = tasks_of("odex")["10487278_1"]
    assert gap.prompt.endswith("def f_10487278(my_dict):\n    ...\n    return my_dict\n```\n")
    assert (gap.head[-2:], gap.tail) == ("\n\t", "\n\treturn my_dict")
