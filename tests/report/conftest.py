import pytest
from report import made_up
from report.made_up import matrix, task, trajectory
from stages import write_report

from crosstest.experiments.counterfeits.records import JudgeAnswer, Judgement, Specimen
from crosstest.experiments.counterfeits.views import judgements_file, sets_file
from crosstest.records.views import write_view
from crosstest.results.folder import Folder

MARKUP = "</script><img src=x onerror=alert(1)>[red]x[/red]\x1b[2J\x9b1m\u202e"


@pytest.fixture(scope="session")
def markup():
    """What a model might write that a browser, Rich or a terminal would obey."""
    return MARKUP


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A finished study that is small enough to work out on paper.

    Task a: programs 0 and 1 pass two cases, and program 2 all three, but only 0 and 1 are correct. 3 has no code.
    Task b has two copies of one program and no case. Task c was left out, and one more was never chosen.
    """
    folder = Folder(tmp_path_factory.mktemp("small study"))
    arms = [{"feedback": "self"}, {"feedback": "oracle"}]
    selection = {"k": [1, 3], "selectors": ["random", "maxpass_soft", "mbr_hard", "oracle"]}
    study = made_up.study_of(
        name=MARKUP[:38], selection=selection, backprompting={"rounds": 2, "arms": arms}, counterfeits={}
    )
    overlap = {"call": "f(1)", "result": "2", "overlaps_hidden_test": True}
    tasks = [
        task("a", columns={"topic": "sums"}),
        task("b $(x)", examples=[overlap], prompt=MARKUP),
        task("c", left_out=f"=stub passes {MARKUP}"),
    ]
    made_up.write_dataset(folder, "d", tasks, unchosen=1)
    programs = [
        "def f(x):\n    return 2 * x",
        "def f(x):\n    return x + x",
        f"def f(x):\n    return 0\n# {MARKUP}",
        "",
    ]
    a = matrix(
        "a",
        ["pfp", "pfp", "ppp", "nnn"],
        ["passed", "passed", "failed", "no_code"],
        programs=programs,
        cases=["assert f(0) == 0", "assert f(3) == 0", "assert f(-1) <= 0"],
        suites=[[0, 1], [2], [], [2]],
        reference="pfp",
        remarks=[("0", ""), ("6", "AssertionError")],
        remarked=[[0, 1, 0], [0, 1, 0], [0, 0, 0], [0, 0, 0]],
    )
    b = matrix("b $(x)", ["", ""], ["timeout", "timeout"], programs=["while True: pass"] * 2, suites=[[]] * 4)
    own, oracle = study.backprompting.arms
    played = [
        trajectory(matrix("a", ["ff", "pp"], ["failed", "passed"]), own),
        trajectory(matrix("a", ["", ""], ["failed", "failed"]), oracle),
    ]
    made_up.write_pair(folder, ("d", "m"), [a, b], played, endings={("a", "program", 3): "length"})
    specimen = {"task_id": "a", "solution": programs[2], "label": "counterfeit"}
    vote = JudgeAnswer(topic="check", mark="correct", text=f"It looks fine. {MARKUP}")
    write_view(sets_file(folder, "d", "m"), [Specimen(**specimen, wrong_on="f(1)")])
    judgement = Judgement(**specimen, generator="m", answers={"check": {"correct": 2}}, replies=[vote])
    write_view(judgements_file(folder, "d", "m"), [judgement])
    write_report(folder, study, made_up.score(folder, study))
    return folder
