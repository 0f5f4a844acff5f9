"""A researcher's own questions, asked through the commands: a sweep, a selector, the data, a pick, the cost."""

import json
import re

import pandas as pd
import pytest
from aiohttp import web
from lab import ROOT, TASKS, Lab, crosstest, read_rows, reply, rules_in, write_rows
from standin import Refusal, StandIn

import crosstest as package

MINE = "def shortest(evidence):\n    return [-len(code) for code in evidence.programs]\n"


def with_logprobs(asked):
    if "subtract(" in asked.prompt and asked.kind == "suite":
        return Refusal(400, "Content Exists Risk")
    text = reply(asked)
    choice = {"message": {"content": text}, "logprobs": {"content": [{"logprob": -len(text)}, {"logprob": 0}]}}
    return web.json_response({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 20}})


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    with StandIn(with_logprobs) as server:
        model = server.settings(logprobs=True, sweep={"sampling.programs": [2, 4]}, price={"prompt": 1e3, "reply": 2e3})
        selection = {"k": [1], "selectors": ["random", "b4", "adaptive", "likelihood", "mine.py:shortest", "oracle"]}
        lab = Lab.create(tmp_path_factory.mktemp("questions"), model, selection=selection, store="paid")
        write_rows(
            lab.root / "tasks.jsonl",
            [task | {"difficulty": ("hard", "easy", "Hard.")[n]} for n, task in enumerate(TASKS)],
        )
        (lab.root / "mine.py").write_text(MINE)
        lab.first, lab.server, lab.requests = lab.run(), server, len(server.requests)
        yield lab


def test_points_of_a_sweep_pay_once_and_refusals_are_counted(asked):
    assert asked.requests == 18
    usage = package.load(asked.out).table("usage")
    assert usage[["requests", "reply_tokens", "refused"]].sum().tolist() == [18, 16 * 20, 2]
    assert usage["cost"].sum() == pytest.approx(16 * 0.05)
    assert "refused 2 requests" in asked.first.stderr
    assert "The host refused 2 requests" in (asked.out / "report.html").read_text()
    status = crosstest("status", asked.out, cwd=ROOT).stdout
    assert "study: finished" in status and "16 requests, 160 prompt tokens, 320 reply tokens, cost 0.8" in status
    more = asked.run("--dry-run", "--set", "seeds=[0, 1]").stdout
    assert "about 120 prompt and 240 reply tokens, cost 0.6000" in more
    longer = asked.run("--dry-run", "--set", "sampling.max_tokens=5000").stdout
    assert "at most 24,000 prompt and 60,000 reply tokens, cost 144.00" in longer
    assert {"sweeps.png", "differences.png", "scores_by_column.png"} <= {
        p.name for p in (asked.out / "figures").iterdir()
    }


def test_the_frames_reproduce_the_tables(asked, tmp_path):
    study = package.load(asked.out)
    table = study.table("selection").set_index(["model", "selector"])["pass_at_k"]
    assert study.per_task().groupby(["model", "selector"])["pass_at_k"].mean().to_dict() == pytest.approx(
        table.to_dict()
    )
    assert table["m-programs-4", "shortest"] == table["m-programs-4", "likelihood"]
    programs = study.programs().query("model == 'm-programs-4'").groupby("task_id")["passed"]
    for name in ("b4", "adaptive", "likelihood"):
        scores = {
            task: package.score_programs(study.evidence("sums", "m-programs-4", task), name) for task, _ in programs
        }
        chances = [package.pass_at_k(scores[task], correct) for task, correct in programs]
        assert sum(chances) / 3 == pytest.approx(table["m-programs-4", name])
    assert list(study.table("scores_by_column")["group"].unique()) == ["easy", "hard"]
    crosstest("export", asked.out, "-o", tmp_path, cwd=ROOT)
    cells = pd.read_parquet(tmp_path / "cells.parquet").query("model == 'm-programs-4' and task_id == 'add'")
    evidence = study.evidence("sums", "m-programs-4", "add")
    assert cells["passed"].tolist() == evidence.passed.ravel().tolist()
    assert [None if pd.isna(each) else each for each in cells["output"]] == [x for row in evidence.outputs for x in row]


def test_livecodebench_gets_each_questions_programs_in_the_order_of_the_ids(asked, tmp_path):
    crosstest("export", asked.out, "-o", tmp_path, "--format", "livecodebench", cwd=ROOT)
    programs = package.load(asked.out).programs().query("model == 'm-programs-4'")
    assert json.loads((tmp_path / "sums-m-programs-4.json").read_text()) == [
        {"question_id": name, "code_list": programs.loc[programs["task_id"] == name, "solution"].tolist()}
        for name in sorted(task["task_id"] for task in TASKS)
    ]


def test_the_notebook_runs(asked, monkeypatch):
    monkeypatch.setenv("STUDY", str(asked.out))
    cells, names = json.loads((ROOT / "docs" / "example.ipynb").read_text())["cells"], {}
    exec("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"), names)
    assert len(names["chances"]) == 6


def test_compare_agrees_with_the_table(asked):
    said = crosstest("compare", asked.out, "m-programs-4", "m-programs-2", cwd=ROOT).stdout
    [row] = package.load(asked.out).table("differences").query("selector == 'random'").to_dict("records")
    assert (row["model"], row["baseline_model"], row["tasks"]) == ("m-programs-4", "m-programs-2", 3)
    assert f"{100 * row['difference']:+.1f} points, 95% interval [{100 * row['ci_low']:.1f}, " in said
    assert sum(map(int, re.findall(r"(?:won|lost|tied on) (\d) task", said))) == 3


def test_an_archive_has_the_selector_and_only_its_own_share_of_the_store(asked, tmp_path):
    other = Lab(asked.root, asked.study | {"name": "other", "seeds": [0, 1]})
    other.run("--", "work/datasets/sums/models/m-programs-4/replies.jsonl")
    assert len(asked.server.requests) == 2 * 18
    crosstest("archive", asked.out, "-o", tmp_path / "a.zip", cwd=ROOT)
    loaded = package.load(tmp_path / "a.zip")
    assert len(Lab.stored(type("Unpacked", (), {"out": loaded.folder.root}), "replies")) == 18
    assert "shortest" in set(loaded.per_task()["selector"])
    assert "Not recomputed: the rows of shortest" in crosstest("verify", "a.zip", cwd=tmp_path).stdout
    assert "Not recomputed" not in crosstest("verify", "a.zip", "--run-selectors", cwd=tmp_path).stdout


def test_an_edit_to_a_selector_rebuilds_only_scores_and_a_fault_names_its_line(asked):
    (asked.root / "mine.py").write_text(MINE.replace("-len(code)", "1 / 0"))
    assert rules_in(asked.run("--dry-run").stdout) == {"score", "diagnose", "join_claims", "report"}
    failed = asked.run("--", "tables/selection.csv", expect=2)
    assert "mine.py:2: shortest raised ZeroDivisionError: division by zero, on the task add" in failed.stderr
    dropping = asked.run("--set", "models.m.sweep={sampling.programs: [4]}", "--", "tasks/sums.jsonl")
    assert "had the model m-programs-2, which this study does not name" in dropping.stderr


def double_or_sum(asked):
    if "Double" not in asked.prompt:
        return "Verdict: correct" if "Verdict" in asked.prompt else reply(asked).replace("10**15", "9")
    if asked.kind != "program":
        return (
            "- Note." if asked.kind == "memory" else f'assert run("{asked.seed % 9}\\n") == "{asked.seed % 9 * 2}\\n"'
        )
    line = f"print(int(input()) * {'2232'[asked.seed % 4]})  # {asked.seed}"
    return f"```python\nif __name__ == '__main__':\n    {line}\n```"


def test_pick_needs_no_hidden_test(tmp_path):
    with StandIn(double_or_sum) as server:
        lab = Lab.create(tmp_path, server.settings(), backprompting={"rounds": 2, "arms": [{"memory": "raw"}]})
        tasks = [
            {"task_id": "add", "prompt": TASKS[0]["prompt"]},
            {"task_id": "d", "prompt": "Double.", "kind": "script"},
        ]
        write_rows(tmp_path / "tasks.jsonl", tasks)
        assert "has no 'test'" in lab.run(expect=2).stderr
        assert "2 picks: " in crosstest("pick", "study.yaml", cwd=tmp_path).stdout
    function, script = read_rows(lab.out / "picks.jsonl")
    assert "a + b + 0 *" in function["solution"] and "* 2)" in script["solution"]
    assert (script["selector"], script["failed_cases"], function["programs"]) == ("adaptive", [], 4 + 2)
    assert script["passed_cases"] and 0.5 <= script["agreement"] <= 1


@pytest.mark.slow
def test_every_stage_works_on_a_script(tmp_path):
    with StandIn(lambda asked: "Verdict: correct" if "Verdict" in asked.prompt else double_or_sum(asked)) as server:
        lab = Lab.create(
            tmp_path,
            server.settings(),
            sampling={"programs": 12, "suites": 2, "max_tokens": 100},
            backprompting={"rounds": 2, "arms": [{"feedback": "oracle"}, {"memory": "raw"}]},
            counterfeits={"per_label": 1, "votes": 1, "predictions": 1, "repairs": 1},
        )
        tests = [{"input": "0\n", "output": "0\n", "public": True}, {"input": "21\n", "output": "42\n"}]
        weak = {"task_id": "weak", "prompt": "Double it.", "tests": tests[:1]}
        write_rows(tmp_path / "tasks.jsonl", [{"task_id": "d", "prompt": "Double.", "tests": tests}, weak])
        assert "a constant answer passes 1 task of sums: weak" in " ".join(lab.run().stdout.split())
    study = package.load(lab.out)
    programs = study.programs().query("task_id == 'd'")
    assert programs["passed"].tolist() == programs["solution"].str.contains("* 2)", regex=False).tolist()
    assert study.cases().query("public")["source"].unique().tolist() == ["assert run('0\\n') == '0\\n'"]
    assert "There is no reference solution for 2 tasks" in (lab.out / "report.html").read_text()
    assert "run('21\\n') returns '63\\n'" in crosstest("show", lab.out, "d", "--counterfeits", cwd=ROOT).stdout
    wrong = programs["passed"].tolist().index(False)
    assert "It printed '63\\n'" in crosstest("show", lab.out, "d", wrong, cwd=ROOT).stdout
    assert "Returned" in crosstest("show", lab.out, "d", wrong, "--case", 0, cwd=ROOT).stdout
    crosstest("archive", lab.out, "-o", "a.zip", cwd=tmp_path)
    assert "all gave the same verdict" in crosstest("verify", "a.zip", "--execute", cwd=tmp_path).stdout
