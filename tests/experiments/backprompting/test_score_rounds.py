import numpy as np
import pytest
from stages import score_rounds

from crosstest.analysis.settings import Selection
from crosstest.experiments.backprompting.tables import TABLES
from crosstest.records.tasks import Example

pytestmark = pytest.mark.filterwarnings("error")
LEAN = Selection(selectors=["last"])


@pytest.fixture
def small(study):
    own = study.matrix("t", ["pff", "ppf", "ppp", "ppp"], [0, 1, 0, 1], [[0], [1, 2], [], [2]], reference="ppf")
    oracle = study.matrix("t", [""] * 4, [0, 1, 1, 0])
    sampled = study.matrix("t", ["f", "p", "f", "f", "f"], [0, 1, 0, 0, 1], [[0]] * 5)
    trajectories = [study.trajectory(own, tokens=75), study.trajectory(oracle, tokens=50, feedback="oracle")]
    score_rounds(study.folder, [study.write([sampled], trajectories)], Selection())
    return study


@pytest.mark.parametrize(
    ("feedback", "selector", "rates", "tokens"),
    [
        ("self", "last", [0, 1, 0, 1], 75),
        ("self", "random", [0, 1 / 2, 1 / 3, 1 / 2], 75),
        ("self", "maxpass_soft", [0, 1, 0, 1 / 2], 75),
        ("self", "maxpass_hard", [0, 1 / 2, 0, 1 / 2], 75),
        ("oracle", "last", [0, 1, 1, 0], 50),
        ("oracle", "oracle", [0, 1, 1, 1], 50),
        ("none", "random", [0, 1 / 2, 1 / 3, 1 / 4, 2 / 5], 50),
        ("none", "maxpass_soft", [0, 1, 1, 1, 1], 50),
    ],
)
def test_pass_at_1_by_round(small, feedback, selector, rates, tokens):
    rows = small.table("backprompting", feedback=feedback, selector=selector)
    assert list(rows["round"]) == list(range(1, len(rates) + 1))
    assert list(rows.pass_at_1) == pytest.approx(rates)
    assert list(rows.tokens) == list(tokens * rows["round"])


def test_the_columns_and_an_oracle_arms_selectors(small):
    rows = small.table("backprompting", feedback="oracle")
    assert (
        " ".join(rows) == "dataset model feedback order memory strategy round selector pass_at_1 ci_low ci_high tokens"
    )
    assert set(rows.selector) == {"last", "oracle"}


@pytest.mark.parametrize(
    ("feedback", "selector", "matched", "samples", "gains"),
    [
        ("self", "last", "rounds", [1, 2, 3, 4], [0, 1 / 2, -1 / 3, 3 / 4]),
        # 300 tokens are more than sampling spent, so round 4 has no rival.
        ("self", "maxpass_soft", "tokens", [1.5, 3, 4.5], [-1 / 2, 0, -1]),
        ("self", "last", "tokens", [1.5, 3, 4.5, 5], [-1 / 4, 2 / 3, -(1 / 4 + 2 / 5) / 2, 3 / 5]),
        ("oracle", "oracle", "tokens", [2, 4], [-1, 0]),  # against programs alone, at 25 tokens each
    ],
)
def test_gain_over_sampling(small, feedback, selector, matched, samples, gains):
    rows = small.table("backprompting_gain", feedback=feedback, selector=selector, matched=matched)
    assert list(rows.samples) == samples
    assert list(rows.gain) == pytest.approx(gains)
    assert list(rows.pass_at_1 - rows.sampling) == pytest.approx(gains)


@pytest.mark.parametrize(
    ("table", "where", "column", "by_round"),
    [
        ("regret", {}, "regret", {1: 1, 2: 1, 3: 2, 4: 2}),
        ("accuracy", {"measure": "true_accuracy"}, "value", {1: 0, 2: 1, 3: 0, 4: 1}),
        ("accuracy", {"measure": "self_test_accuracy"}, "value", {1: 1, 2: 0, 4: 1}),
        ("accuracy", {"measure": "reference_passes_case"}, "value", {1: 1, 2: 1 / 2, 4: 0}),
        # Round 4's window has dropped the first program and the first suite.
        ("delta", {"estimator": "similarity_soft"}, "delta", {2: 1 / 3, 3: 4 / 9, 4: 4 / 9}),
        ("delta", {"estimator": "similarity_hard"}, "delta", {2: 1, 3: 1, 4: 2 / 3}),
        ("delta", {"estimator": "pass_soft"}, "delta", {1: 0, 2: 3 / 8, 3: 1 / 4, 4: 1 / 4}),
        ("delta", {"estimator": "pass_hard"}, "delta", {1: 0, 2: 1 / 2, 3: 1 / 3, 4: 1 / 3}),
    ],
)
def test_measures_by_round(small, table, where, column, by_round):
    rows = small.table(f"backprompting_{table}", feedback="self", **where)
    assert dict(rows.set_index("round")[column]) == pytest.approx(by_round)


@pytest.mark.parametrize(("tokens", "samples"), [(10, 2), (75, 3), (76, 4), (1000, 6)])
def test_sampling_goes_on_until_it_has_the_arms_tokens(study, tokens, samples):
    own = study.trajectory(study.matrix("t", ["p", "p"], [0, 1], [[0]] * 2), tokens=tokens)
    score_rounds(study.folder, [study.write([study.matrix("t", ["p"] * 6, [0] * 6, [[0]] * 6)], [own])], Selection())
    assert study.table("backprompting", feedback="none")["round"].max() == samples
    assert study.table("backprompting_regret")["round"].max() == 2


def test_no_trajectories_give_empty_tables(study):
    score_rounds(study.folder, [study.write([study.matrix("t", ["p"], [1])])], Selection())
    assert [len(study.table(table.name)) for table in TABLES] == [0] * len(TABLES)


@pytest.mark.parametrize(("samples", "rivalled"), [(0, set()), (1, {"last", "random"})])
def test_fewer_samples_than_rounds(study, samples, rivalled):
    own = study.trajectory(study.matrix("t", ["", ""], [0, 1], [[], []]), tokens=0)
    score_rounds(study.folder, [study.write([study.matrix("t", [""], [0])][:samples], [own])], Selection())
    rows = study.table("backprompting_gain", round=2)
    assert (set(rows.selector), set(rows.matched) - {"rounds"}) == (rivalled, set())


def simulated(study, tasks, own, oracle, *, seed=0, alike=0.5, **more):
    """Sampling is right 3 times in 10. `own` gives the self arm's rate from the quality of the task's tests."""
    random = np.random.default_rng(seed)

    def matrix(task, rate, seed, **fields):
        verdicts = ["pppp", "pppp" if random.random() < alike else "ffff"]
        return study.matrix(task, verdicts, random.random(2) < rate, [[0, 1], [2, 3]], seed=seed, **fields)

    matrices, trajectories = [], []
    for task, seed in np.ndindex(tasks, 3):
        valid = task % 5
        matrices.append(matrix(task, 0.3, seed, reference="p" * valid + "f" * (4 - valid)))
        trajectories.append(study.trajectory(matrix(task, own(valid / 4), seed)))
        trajectories.append(
            study.trajectory(study.matrix(task, ["", ""], random.random(2) < oracle), feedback="oracle")
        )
    return study.write(matrices, trajectories, **more)


@pytest.mark.parametrize(
    ("tasks", "own", "oracle", "finding"),
    [
        (50, lambda quality: 0.8 * quality, 0.9, "supported"),
        (50, lambda quality: 0.9 - 0.8 * quality, 0.05, "contradicted"),
        (50, lambda quality: 0.3, 0.3, "inconclusive"),
        (19, lambda quality: 0.8 * quality, 0.9, "inconclusive"),
    ],
)
def test_findings_on_planted_effects(study, tasks, own, oracle, finding):
    score_rounds(study.folder, [simulated(study, tasks, own, oracle)], LEAN)
    claims = ("beats independent sampling", "more than self feedback", "quality of the tests")
    assert [study.claim("backprompting", words).finding for words in claims] == [finding] * 3


def with_examples(task_id):
    """Tasks 0 to 9 overlap the hidden test, and task 10 has no example."""
    example = Example(call="f()", result="1", overlaps_hidden_test=int(task_id) < 10)
    return {"examples": [] if task_id == "10" else [example]}


@pytest.mark.parametrize(
    ("rate", "alike", "finding"), [(0.9, 0.95, "supported"), (0, 0.05, "contradicted"), (0.4, 0.5, "inconclusive")]
)
def test_findings_on_examples(study, rate, alike, finding):
    plain = simulated(study, 41, lambda _: 0.4, 0.4, dataset="plain")
    rich = simulated(study, 40, lambda _: rate, rate, seed=1, alike=alike, dataset="rich", task=with_examples)
    score_rounds(study.folder, [plain, rich], LEAN)
    for words in ("raise the gain from self", "raise the gain from oracle", "lower Delta"):
        for scope in ("the tasks of plain", "do not overlap"):
            claim = study.claim("backprompting", words, scope)
            assert (claim.dataset, claim.finding) == ("rich", finding)
    rows = study.table("examples_gain", feedback="self", measure="gain").set_index("overlap")
    assert dict(rows.tasks) == {"all": 40, "overlapping": 10, "separate": 29, "no_example": 1}
    by_task = study.table("examples_tasks", feedback="self", overlap="separate")
    assert by_task.difference.mean() == pytest.approx(rows.difference["separate"])


def test_the_gain_from_examples_on_paper(study):
    def dataset(name, last, sampled, **more):
        own = study.trajectory(study.matrix(0, ["p", "p"], [0, last], [[0], [0]]))
        return study.write([study.matrix(0, ["p", "f"], sampled, [[0], [0]])], [own], dataset=name, **more)

    score_rounds(study.folder, [dataset("plain", 0, [1, 1]), dataset("rich", 1, [1, 0], task=with_examples)], LEAN)
    assert list(study.table("examples_tasks").iloc[0])[7:] == ["0", "overlapping", 0.5, -1, 1.5]


@pytest.mark.parametrize(
    "other",
    [
        {"task": lambda task_id: with_examples(task_id) | {"test": "another"}},
        {"task": with_examples, "model": "another"},
        {},
    ],
)
def test_only_twin_datasets_are_compared(study, other):
    pairs = [simulated(study, 2, abs, 1, dataset="plain"), simulated(study, 2, abs, 1, dataset="rich", **other)]
    score_rounds(study.folder, pairs, LEAN)
    assert study.table("examples_gain").empty


def test_a_strategy_has_its_own_rows_and_keeps_its_latest_suite(study):
    own = study.matrix("t", ["f", "p", "p"], [0, 1, 1], [[0], [], []], reference="p")
    sampled = study.matrix("t", ["f", "f", "p"], [0, 0, 1], [[0]] * 3)
    trajectories = [study.trajectory(own, tokens=50, strategy=name) for name in ("mine.py:search", "repair")]
    score_rounds(study.folder, [study.write([sampled], trajectories)], Selection())
    gains = study.table("backprompting_gain", strategy="search", selector="last", matched="tokens")
    assert list(gains.gain) == pytest.approx([0, 1, 2 / 3])
    assert list(study.table("backprompting_accuracy", strategy="repair", measure="self_test_accuracy").value) == [
        0,
        1,
        1,
    ]
