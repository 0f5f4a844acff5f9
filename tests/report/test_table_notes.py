"""Missing replies and pools of different sizes are stated wherever the scores are shown."""

import pytest
from report import made_up
from report.made_up import matrix, task
from stages import write_report

from crosstest.display.notes import missing_notes, pool_notes
from crosstest.reading.audit import audit
from crosstest.reading.compare import compare
from crosstest.reading.frames import Results
from crosstest.records.replies import MISSING, Reply, Sample
from crosstest.records.views import read_view, write_view
from crosstest.report import explorer
from crosstest.report.terminal import print_selection
from crosstest.results.folder import Folder
from crosstest.results.tables import read_table

LACKS = "left out of the scores: 3 programs of small on d, with 1 of 2 tasks scored."
POOLS = "A task has 2 programs and 1 suite for big; 1 program and 1 suite for small."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`small` lacks its first program for task a, and both of those for task b."""
    folder = Folder(tmp_path_factory.mktemp("notes"))
    selection = {"k": [1], "selectors": ["random", "b4"]}
    study = made_up.study_of(models=("big", "small"), model=made_up.IMPORTED, selection=selection)
    made_up.write_dataset(folder, "d", [task("a"), task("b")])
    made_up.write_pair(folder, ("d", "big"), [matrix(name, ["p", "p"], ["passed"] * 2) for name in "ab"])
    made_up.write_pair(folder, ("d", "small"), [matrix("a", ["p"], ["passed"])])
    nothing = {"kind": "program", "seed": 0, "form": "reply", "reply": Reply(text="", finish_reason=MISSING)}
    lost = [Sample(task_id=name, index=index, **nothing) for name, index in (("a", 0), ("b", 0), ("b", 1))]
    found = [each.model_copy(update={"index": 1}) for each in read_view(folder.replies("d", "small"), Sample)]
    write_view(folder.replies("d", "small"), [*lost, *found])
    write_report(folder, study, made_up.score(folder, study))
    return folder


def test_every_form_of_a_table_has_the_notes(folder, capsys):
    print_selection(folder)
    compared = "\n".join(compare(Results(folder), "big", "small", "b4", 1, None))
    files = [folder.report, *map(folder.latex, ("selection", "pass_at_k"))]
    for text in (capsys.readouterr().out, *(path.read_text() for path in files)):
        assert LACKS in " ".join(text.split())
        assert POOLS in " ".join(text.split())
    assert POOLS in folder.latex("differences").read_text()
    assert "3 programs of small" in compared
    assert POOLS in compared


def test_missing_replies_are_counted_as_nothing_else(folder):
    usage = read_table(folder.table("usage"))
    rows = usage.loc[usage["model"] == "small", ["purpose", "requests", "reply_tokens", "missing"]]
    assert rows.to_numpy().tolist() == [["program", 1, 300, 3], ["suite", 1, 300, 0]]
    assert not read_table(folder.table("replies"))[["truncated", "empty"]].fillna(0).to_numpy().any()


def test_show_pairs_each_program_with_its_own_reply(folder):
    (closeup,) = audit(folder, "a", sample=0, model="small").models[0].runs[0].closeups
    assert "def f" in closeup.reply.text


def test_a_whole_study_with_equal_pools_has_no_note():
    rows = [{"dataset": "d", "model": name, "kind": "program", "fewest": 5, "most": 5, "missing": 0} for name in "ab"]
    assert [*missing_notes(rows), *pool_notes(rows)] == []


def test_the_explorer_lists_a_task_that_has_a_trajectory_and_no_sample(tmp_path):
    folder, study = Folder(tmp_path), made_up.study_of(backprompting={"rounds": 2, "arms": [{}]})
    made_up.write_dataset(folder, "d", [task("a")])
    played = made_up.trajectory(matrix("a", ["p"], ["passed"]), study.backprompting.arms[0])
    made_up.write_pair(folder, ("d", "m"), [], [played])
    made_up.score(folder, study)
    (listed,) = explorer.assemble([explorer.collect(folder, study, ("d", "m"))]).contents["pairs"][0]["tasks"]
    assert (listed["id"], listed["verdicts"], len(listed["runs"])) == ("a", {}, 1)
