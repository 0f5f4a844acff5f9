"""Study folders with made-up views, scored by the real stages. Nothing is executed."""

import json
import random
from collections import Counter

import stages

from crosstest.experiments.backprompting.records import Round, Trajectory
from crosstest.experiments.backprompting.views import backprompted, trajectories_file
from crosstest.experiments.counterfeits.records import Judgement, Specimen
from crosstest.experiments.counterfeits.views import judgements_file, judging, sets_file
from crosstest.experiments.mutation.records import MEASURES, Strength, Target
from crosstest.experiments.mutation.views import strengths_file
from crosstest.experiments.questions.records import Dialogue, Exchange
from crosstest.experiments.questions.views import dialogues_file
from crosstest.plan import targets
from crosstest.records.cases import Call
from crosstest.records.cells import InputResults, Matrix, Outcome
from crosstest.records.replies import Reply, Sample
from crosstest.records.tasks import Example, Task
from crosstest.records.views import write_view
from crosstest.results.folder import Folder
from crosstest.study.whole import Study

ASKED = {"engine": "openai", "model": "m", "url": "http://127.0.0.1:1/private"}
IMPORTED = {"engine": "files", "samples": "/samples.jsonl"}
# Markup for Matplotlib, LaTeX, HTML, Rich and a shell, with letters that the figures' font has and lacks.
ODD_NAME = "_$x^$ <b>&é模[red]%#"
PAPER_ARMS = [
    *({"order": o, "memory": m} for o in ("independent", "test_first", "code_first") for m in ("summary", "insights")),
    {"feedback": "oracle", "memory": "insights"},
]


def study_of(datasets=("d",), models=("m",), model=ASKED, **settings):
    return Study(
        datasets={name: {"benchmark": "starter"} for name in datasets}, models=dict.fromkeys(models, model), **settings
    )


def task(task_id, **fields):
    defaults = {"prompt": 'def f(x):\n    """Double x."""\n', "entry_point": "f", "test": "assert f(1) == 2"}
    return Task(task_id=task_id, **defaults | fields)


def matrix(task_id, verdicts, hidden, seed=0, **fields):
    """`verdicts` is a string of letters a program, and `hidden` a verdict a program. Each case is a suite."""
    cases = range(len(verdicts[0]))
    defaults = {
        "programs": [f"def f(x):\n    return x + {number}" for number in range(len(verdicts))],
        "cases": [f"assert f({case}) == {2 * case}" for case in cases],
        "suites": [[case] for case in cases],
        "outputs": [["pf".find(letter) + 1 for letter in row] for row in verdicts],
        "hidden": [Outcome(verdict=name, message="" if name == "passed" else "AssertionError") for name in hidden],
    }
    return Matrix(task_id=task_id, seed=seed, verdicts=verdicts, **defaults | fields)


def trajectory(matrix, arm, tokens=900):
    played = [
        Round(
            program_reply=f"Try {number}:\n```python\n{code}\n```",
            suite_reply="" if arm.feedback == "oracle" else f"suite {number}",
            feedback=f"feedback {number}",
            memory=f"memory {number}",
            tokens=tokens,
        )
        for number, code in enumerate(matrix.programs, 1)
    ]
    return Trajectory(arm=arm, rounds=played, matrix=matrix)


def write_dataset(folder, name, tasks, unchosen=0, sandbox="apptainer"):
    write_view(folder.source(name), [*tasks, *(task(f"unchosen/{number}") for number in range(unchosen))])
    write_view(folder.checked(name), tasks)
    write_view(folder.tasks(name), [one for one in tasks if not one.left_out])
    image = {"name": "base", "packages": [], "key": "0123abcd", "python": "3.11"}
    folder.image(name).write_text(json.dumps({"sandbox": sandbox, "images": [image]}))


def write_pair(folder, pair, matrices, trajectories=(), endings=None):
    """`endings` gives a finish reason by task, kind and index."""
    samples = []
    for one in matrices:
        suites = ["\n".join(one.cases[case] for case in suite) for suite in one.suites]
        for kind, texts in (("program", one.programs), ("suite", suites)):
            for index, text in enumerate(texts):
                ending = (endings or {}).get((one.task_id, kind, index), "stop")
                reply = Reply(text=f"Here:\n```python\n{text}\n```", finish_reason=ending, reply_tokens=300)
                place = {"task_id": one.task_id, "kind": kind, "seed": one.seed, "index": index}
                samples.append(Sample(**place, form="reply", reply=reply))
    write_view(folder.replies(*pair), samples)
    write_view(folder.matrices(*pair), matrices)
    write_view(trajectories_file(folder, *pair), trajectories)


def score(folder, study, everything=False):
    """Run the scoring stages, and return the names of their tables."""
    folder.study.write_text(study.model_dump_json())
    tables = stages.score(
        folder, study.pairs, study.selection, {n: m.point for n, m in study.models.items() if m.point}
    )
    if not everything:
        return tables
    tables += stages.diagnose(folder, study.pairs, study.selection) + stages.simulate(folder)
    if study.backprompting:
        tables += stages.score_rounds(folder, backprompted(study, study.backprompting), study.selection)
    if study.counterfeits:
        tables += stages.score_counterfeits(folder, study.pairs, judging(study, study.counterfeits), study.selection)
    for name in ("fuzzing", "questions", "mutation"):
        if settings := getattr(study, name):
            tables += stages.scoring(name, folder, study.pairs, study.selection, settings=settings)
    return tables + stages.join_claims(folder, targets.claiming(study))


def random_matrix(chance, task_id, seed, skills, suites):
    """Correct programs pass the valid cases, and wrong ones pass some."""
    valid = [chance.random() < 0.8 for _ in range(2 * suites)]
    right = [chance.random() < skill for skill in skills]
    rows = [
        "".join(("p" if case else "f") if correct else chance.choice("ppffffe") for case in valid) for correct in right
    ]
    return matrix(
        task_id,
        rows,
        ["passed" if correct else chance.choice(["failed"] * 6 + ["error"]) for correct in right],
        seed,
        suites=[[2 * suite, 2 * suite + 1] for suite in range(suites)],
        outputs=[[1 if ok else chance.randrange(4) for _ in valid] for ok in right],
        reference="".join("p" if case else "f" for case in valid),
    )


def random_folder(root, study, tasks=6, programs=4):
    """Views for every dataset, model, seed and arm. A dataset whose name ends in x has examples; `cpp` is in C++."""
    folder, chance, sets = Folder(root), random.Random(0), {}
    ids = [f"Task/{number}" for number in range(tasks)]
    for dataset in study.datasets:
        examples = [[Example(call="f(1)", result="2", overlaps_hidden_test=n % 2)] for n in range(tasks)]
        has, language = dataset.endswith("x"), "cpp" if dataset == "cpp" else "python"
        write_dataset(
            folder,
            dataset,
            [
                task(i, language=language, examples=e if has else [], columns={"difficulty": int(i[-1]) % 2})
                for i, e in zip(ids, examples, strict=True)
            ],
        )
    for pair in study.pairs:
        matrices, trajectories, strength = [], [], chance.uniform(0.4, 1)
        for task_id in ids:
            skill = strength * chance.random()
            for seed in study.seeds:
                matrices.append(random_matrix(chance, task_id, seed, [skill] * programs, programs))
                for arm in study.backprompting.arms if pair in backprompted(study, study.backprompting) else []:
                    oracle, count = arm.feedback == "oracle", study.backprompting.rounds
                    skills = [skill + (0.35 if oracle else 0.1) * (1 - 0.7**number) for number in range(count)]
                    played = random_matrix(chance, task_id, seed, skills, 0 if oracle else count)
                    trajectories.append(trajectory(played, arm, tokens=500 if oracle else 900))
        if study.fuzzing:
            matrices = [_with_a_new_input(one) for one in matrices]
        write_pair(folder, pair, matrices, trajectories)
        if study.questions:
            write_view(dialogues_file(folder, *pair), [_dialogue(one) for one in matrices])
        if study.mutation:
            write_view(strengths_file(folder, *pair), [_strength(one) for one in matrices])
        sets[pair] = [specimen for one in matrices for specimen in _set_of(one)]
        write_view(sets_file(folder, *pair), sets[pair])
    for dataset, judge in judging(study, study.counterfeits):
        asked = [(pair[1], one) for pair in study.pairs if pair[0] == dataset for one in sets[pair]]
        write_view(judgements_file(folder, dataset, judge), [_judgement(chance, *question) for question in asked])
    return folder


def _with_a_new_input(matrix):
    """The correct programs agree on it, and each wrong one gives its own result."""
    results = ["14" if outcome.passed else f"-{at}" for at, outcome in enumerate(matrix.hidden)]
    return matrix.model_copy(update={"new_inputs": [InputResults.of(Call("[7]"), 0, results, results)]})


def _dialogue(matrix):
    """One question, which leaves the first program and the correct ones."""
    left = [at for at, outcome in enumerate(matrix.hidden) if outcome.passed or at == 0]
    asked = Exchange(call="f(1)", answer="2", in_hidden_test=matrix.task_id.endswith("0"), remaining=left)
    return Dialogue(task_id=matrix.task_id, seed=matrix.seed, exchanges=[asked])


def _strength(matrix):
    """For each measure, targets that none, one and all of the suites reach."""
    suites = len(matrix.suites)
    reached = [Target(measure=name, line=2, what="x + 1", suites=n) for name in MEASURES for n in (0, 1, suites)]
    return Strength(task_id=matrix.task_id, seed=matrix.seed, suites=suites, missing_suites=0, targets=reached)


def _set_of(matrix):
    """A correct program and a counterfeit, if there are both."""
    programs = {outcome.verdict: code for outcome, code in zip(matrix.hidden, matrix.programs, strict=True)}
    labels = {"passed": "correct", "failed": "counterfeit"} if {"passed", "failed"} <= set(programs) else {}
    return [Specimen(task_id=matrix.task_id, solution=programs[name], label=labels[name]) for name in labels]


def _judgement(chance, generator, specimen):
    def answers(**weights):
        return Counter(chance.choices(list(weights), list(weights.values()), k=6))

    asked = {"resample": answers(right=3, wrong=3)}
    if specimen.label == "correct":
        asked |= {"check": answers(correct=7, incorrect=3, unreadable=1), "correct": answers(right=7, wrong=3)}
    else:
        asked |= {
            "check": answers(correct=6, incorrect=4, unreadable=1),
            "counterfeit_right": answers(right=7, wrong=3),
            "counterfeit_wrong": answers(right=3, wrong=3, confused=4),
            "repair": answers(right=3, wrong=7),
            "repair_with_test": answers(right=5, wrong=5),
        }
    return Judgement(
        generator=generator, answers=asked, **specimen.model_dump(include={"task_id", "solution", "label"})
    )
