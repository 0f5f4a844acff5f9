import shutil
import subprocess
import sys

import pandas as pd
import pytest
from report import made_up
from report.made_up import matrix, task

from crosstest.errors import InputError, JobError
from crosstest.reading.audit import audit
from crosstest.records.cases import Call, CallTest, encoded
from crosstest.records.cells import Outcome
from crosstest.report.terminal import print_audit, print_selection
from crosstest.results import tracer
from crosstest.results.folder import Folder
from crosstest.results.tables import write_table


@pytest.fixture(autouse=True)
def _a_plain_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def no_sandbox(monkeypatch):
    """The settings that runners were asked for with."""
    asked = []

    def refuse(store, execution):
        asked.append(execution)
        raise JobError("No sandbox works here.")

    monkeypatch.setattr(tracer, "Runner", refuse)
    return asked


def printed(capsys):
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def write_scores(root, pairs, value):
    rows = [(*pair, "codet_output_soft", k, value, value, value) for pair in pairs for k in (1, 2, 10)]
    columns = ["dataset", "model", "selector", "k", "pass_at_k", "ci_low", "ci_high"]
    write_table(Folder(root).table("selection"), pd.DataFrame(rows, columns=columns))
    return Folder(root)


@pytest.mark.parametrize(("count", "named"), [(3, "t0, t1, t2"), (8, "t0, t1, t2 and 5 more")])
def test_the_note_on_weak_tests_names_three_tasks_and_counts_the_rest(tmp_path, capsys, count, named):
    folder = write_scores(tmp_path, [("sums", "m")], 50.0)
    rows = [{"dataset": "sums", "task_id": f"t{at}", "answer": "0"} for at in range(count)]
    write_table(folder.table("weak_tests"), pd.DataFrame(rows))
    print_selection(folder)
    assert f"passes {count} tasks of sums: {named}. See weak_tests.csv." in " ".join(printed(capsys))


@pytest.mark.parametrize("official", [0.5, 0.75])
def test_the_official_score_is_printed_where_it_differs(tmp_path, capsys, official):
    folder = write_scores(tmp_path, [("sums", "m")], 0.5)
    rows = [("sums", "m", tests, 1, value, 0, 1) for tests, value in (("all", 0.5), ("official", official))]
    columns = ["dataset", "model", "tests", "k", "pass_at_k", "ci_low", "ci_high"]
    write_table(folder.table("pass_at_k"), pd.DataFrame(rows, columns=columns))
    print_selection(folder)
    text = " ".join(printed(capsys))
    assert ["official" in text, "official 75.0 [" in text, "75.0% against 50.0%" in text] == [official != 0.5] * 3


def test_the_selector_table_ends_with_its_warnings(small, capsys):
    print_selection(small)
    lines = printed(capsys)
    assert "selector pass@1 pass@3" in lines
    assert "random 25.0 [0.0, 100] 50.0 [0.0, 100]" in lines  # two tasks rule out no pass rate
    assert sum(line.startswith("Warning: ") for line in lines) == 4


@pytest.mark.parametrize(("value", "cell"), [(1, "100 [100, 100]"), (0.999, "99.9 [99.9, 99.9]")])
def test_a_row_fits_in_80_columns(tmp_path, capsys, value, cell):
    print_selection(write_scores(tmp_path, [("d", "m")], value))
    assert f"codet_output_soft {cell} {cell} {cell}" in printed(capsys)


def test_many_models_stand_side_by_side(tmp_path, capsys):
    print_selection(write_scores(tmp_path, [("d", name) for name in ("=a", "[red]b", "c\x1b[2J", "e")], 0.5))
    lines = printed(capsys)
    assert [line for line in lines if line.startswith(("selector", "pass@"))] == [
        "pass@1 on d, in percent with 95% intervals",
        r"selector =a [red]b c\x1b[2J",
        "selector e",
    ]


def test_the_terminal_needs_no_heavy_library():
    script = "import sys, crosstest.report.terminal; print({'pandas', 'numpy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_an_overview_without_a_sandbox(small, no_sandbox, capsys):
    print_audit(audit(small, "a"))
    lines = printed(capsys)
    for expected in (
        "reference 2/3 pfp",
        "2 failed 3/3 ppp",
        "maxpass_soft 0 of 1 2",
        "mbr_hard 2 of 2 0, 1",
        "1 assert f(3) == 0",
        "Reply, ended by: length",
        r"# </script><img src=x onerror=alert(1)>[red]x[/red]\x1b[2J\x9b1m\u202e",
        "AssertionError",
        "1 oracle, independent, summary (saw hidden ff",
        "Tracebacks need a sandbox, so some are missing. No sandbox works here.",
    ):
        assert expected in lines
    assert len(no_sandbox) == 1


def test_a_trajectory_round_by_round(small, no_sandbox, capsys):
    print_audit(audit(small, "a", trajectory=0))
    lines = printed(capsys)
    told = [line for line in lines if line.startswith(("Try", "suite", "feedback", "memory", "Hidden"))]
    assert told == [
        *("Try 1:", "Hidden test: failed", "suite 1", "feedback 1", "memory 1"),
        *("Try 2:", "Hidden test: passed", "suite 2", "feedback 2", "memory 2"),
    ]


def test_a_task_that_was_left_out_says_why(small, capsys):
    print_audit(audit(small, "c", 0))
    assert any(line.startswith("This task was left out: =stub passes") for line in printed(capsys))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task_id": "b $(y)"}, "has no task 'b $(y)'. Did you mean 'b $(x)'?"),
        ({"task_id": "assert f(0) == 0"}, "Choose from: a, b $(x), c."),
        ({"task_id": "a", "sample": 4}, "has no sample 4. Give a number from 0 to 3."),
        ({"task_id": "a", "sample": -1}, "has no sample -1."),
        ({"task_id": "a", "trajectory": 2}, "has no trajectory 2. Give a number from 0 to 1."),
        ({"task_id": "b $(x)", "trajectory": 0}, "It has none"),
        ({"task_id": "a", "sample": 0, "trajectory": 0}, "Give one of them."),
        ({"task_id": "a", "model": "mm"}, "--model: the study has no model 'mm'. Did you mean 'm'?"),
        ({"task_id": "a", "dataset": "x"}, "--dataset: the study has no dataset 'x'."),
    ],
)
def test_a_mistake_gets_its_remedy(small, arguments, message):
    with pytest.raises(InputError) as raised:
        audit(small, **arguments)
    assert message in str(raised.value)


def test_samples_are_numbered_across_seeds_and_never_run_unsandboxed(tmp_path, no_sandbox):
    folder, study = Folder(tmp_path), made_up.study_of(seeds=[5, 2], execution={"sandbox": "none"})
    made_up.write_dataset(folder, "d", [task("é\n1")])
    matrices = [matrix("é\n1", ["", ""], ["failed"] * 2, seed, programs=[f"{seed}a", f"{seed}b"]) for seed in (5, 2)]
    made_up.write_pair(folder, ("d", "m"), matrices)
    folder.study.write_text(study.model_dump_json())
    ((_, _, _, (run,), _),) = audit(folder, "é\n1", 2).models
    assert [closeup.reply.text for closeup in run.closeups] == ["Here:\n```python\n2a\n```"]
    assert [execution.sandbox for execution in no_sandbox] == [None]


def test_tracebacks_come_from_the_sandbox(small, tmp_path):
    folder = Folder(shutil.copytree(small.root, tmp_path / "copy"))
    checked = task("b", test=CallTest(cases=[Call(encoded([x]), encoded(2 * x)) for x in (1, 0)], count=2))
    inputs = [{"arguments": str(x), "expected": str(2 * x)} for x in (1, 0)]
    earlier = task("old", test="def check_input(expected, x):\n    assert f(x) == expected", inputs=inputs)
    made_up.write_dataset(folder, "d", [task("a"), checked, earlier])
    program = "def f(x):\n    return 2 // x"
    a = matrix("a", ["ef"], ["passed"], programs=[program], cases=["assert f(0) == 0", "assert f(1) == 2"])
    b = matrix("b", [""], [], programs=[program]).model_copy(update={"hidden": [Outcome(verdict="error", inputs="pe")]})
    made_up.write_pair(folder, ("d", "m"), [a, b, b.model_copy(update={"task_id": "old"})])
    (whole,) = audit(folder, "old", 0).models[0].runs[0].closeups[0].failures
    assert whole.place == "the hidden test" and "ZeroDivisionError" in whole.traceback
    audits = [audit(folder, name, 0) for name in "ab"]
    assert [one.notices for one in audits] == [[], []]
    (wrong, changed), (hidden,) = (one.models[0].runs[0].closeups[0].failures for one in audits)
    assert (wrong.place, hidden.place, hidden.source) == ("case 0", "hidden input 1", "f(0)")
    for failure in (wrong, hidden):
        assert "return 2 // x" in failure.traceback
        assert "ZeroDivisionError" in failure.traceback
    assert changed.traceback.startswith("Run again just now, it gave: passed.")
