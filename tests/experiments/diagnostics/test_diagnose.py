import numpy as np
import pytest
from scipy import stats
from stages import diagnose

from crosstest.analysis import scores
from crosstest.analysis.budgets import ladder
from crosstest.analysis.evidence import Evidence
from crosstest.analysis.settings import Selection
from crosstest.experiments.diagnostics.tables import TABLES

pytestmark = pytest.mark.filterwarnings("error")
PAIRS = Selection(selectors=["maxpass_soft", "maxpass_hard", "mbr_soft", "mbr_hard"])


@pytest.mark.parametrize(
    ("most", "counts"), [(0, []), (1, [1]), (4, [1, 2, 4]), (10, [1, 2, 5, 10]), (64, [1, 2, 5, 10, 20, 50, 64])]
)
def test_budgets(most, counts):
    assert ladder(most) == counts


@pytest.fixture
def small(study):
    """The reference fails case 2. Programs 0 and 3 are correct, and have the same text."""
    cases = ["assert f(0)", "def test_a():\n    f(1)", "assert 1 == 2"]
    matrix = study.matrix(
        "t",
        ["ppf", "pfp", "fff", "ppf"],
        [1, 0, 0, 1],
        suites=[[0, 1], [], [2], [0]],
        outputs=[[1, 1, 1], [1, 2, 2], [0, 0, 0], [1, 1, 3]],
        programs=["a", "b", "c", "a"],
        cases=cases,
        reference="ppf",
    )
    diagnose(study.folder, [study.write([matrix])], Selection())
    return study


def test_budget_curves_are_means_over_disjoint_blocks(small):
    # maxpass_soft is 2/3, 5/6, 0, 2/3. By suites: [0, 1] picks right, [] ties, [2] picks wrong, [0] is right 2 in 3.
    curve = small.table("budget", selector="maxpass_soft").set_index(["varied", "count"]).pass_at_1
    assert dict(curve["programs"]) == pytest.approx({1: 1 / 2, 2: (0 + 1) / 2, 4: 0})
    assert dict(curve["suites"]) == pytest.approx({1: (1 + 1 / 2 + 0 + 2 / 3) / 4, 2: (1 + 0) / 2, 4: 0})
    row = small.table("soft_hard", family="maxpass", programs=4).iloc[0]
    assert (row.soft, row.hard, row.difference) == pytest.approx((0, 2 / 3, -2 / 3))


def test_test_quality(small):
    assert dict(small.table("test_quality").set_index("measure").value) == pytest.approx(
        {
            "reference_passes_case": 3 / 4,
            "reference_passes_suite": 2 / 3,
            "passes_suite_if_correct": 4 / 6,
            "passes_suite_if_wrong": 2 / 6,
            "correct_if_passes_suite": 4 / 6,
            "empty_suites": 1 / 4,
            "no_assertion": 1 / 4,
            "never_calls_entry_point": 1 / 4,
            "cases_per_suite": 4 / 3,
        }
    )


def test_aliasing(small):
    assert list(small.table("aliasing_tasks").iloc[0])[2:] == ["t", 4, 3, 4, 3]
    assert list(small.table("aliasing").value) == [4, 3, 4, 3]


def test_calibration(small):
    bins = small.table("calibration", selector="maxpass_soft")[["bin_low", "programs", "mean_score", "accuracy"]]
    assert bins.to_numpy() == pytest.approx(np.array([[0, 1, 0, 0], [0.6, 2, 2 / 3, 1], [0.8, 1, 5 / 6, 0]]))
    row = small.table("brier", selector="maxpass_soft").iloc[0]
    assert (row.brier, row.constant_brier) == pytest.approx(((2 / 9 + 25 / 36) / 4, 1 / 4))


@pytest.mark.parametrize(
    ("entry_point", "case", "no_assertion", "never_calls"),
    [
        ("f", "assert f(1) == 2", 0, 0),
        ("f", "assert ff(1) == 'f(1)'", 0, 1),
        ("f", "print(f(1))  # assert", 1, 0),
        ("f", "def test():\n    with pytest.raises(ValueError):\n        f('\\d')", 0, 0),
        ("f", "class T(TestCase):\n    def test(self):\n        self.assertRaises(TypeError, f, 1)", 0, 0),
        ("f", "if f(1) != 2:\n    raise AssertionError", 0, 0),
        ("f", "def test_f():\n    pass", 1, 1),
        ("f", "assert (", 0, 0),
        ("Solution().two", "s = Solution()\nnp.testing.assert_equal(s.two(1), 2)", 0, 0),
        ("Solution().two", "assert Solution()", 0, 1),
    ],
)
def test_flawed_cases(study, entry_point, case, no_assertion, never_calls):
    pair = study.write([study.matrix("t", ["p"], [1], cases=[case])], task=lambda _: {"entry_point": entry_point})
    diagnose(study.folder, [pair], Selection(selectors=["random"]))
    found = study.table("test_quality").set_index("measure").value
    assert (found["no_assertion"], found["never_calls_entry_point"]) == (no_assertion, never_calls)


@pytest.mark.parametrize("seed", range(5))
def test_rank_correlations_match_scipy(seed):
    random = np.random.default_rng(seed)
    values, correct = random.integers(6, size=30) / 5, random.random(30) < 0.4
    expected = stats.spearmanr(values, correct).statistic, stats.kendalltau(values, correct).statistic
    assert scores.rank_correlations(values, correct) == pytest.approx(expected)


def test_rank_correlations_that_scipy_leaves_undefined():
    assert scores.rank_correlations(np.zeros(2), np.array([True, False])) == (0, 0)
    assert np.isnan(scores.rank_correlations(np.arange(2.0), np.array([True, True]))).all()


def test_bootstrap_snr_matches_the_closed_form(monkeypatch):
    monkeypatch.setattr(scores, "RESAMPLES", 20_000)
    # Two programs agree on 8 of 10 suites. A program's own copies as peers would raise both figures.
    evidence = Evidence([[1] * 10, [1] * 8 + [0] * 2], [[case] for case in range(10)])
    snr = scores.signal_to_noise(evidence, ["mbr_soft", "mbr_hard", "maxpass_soft"], seed=0)
    assert snr["mbr_soft"] == pytest.approx([10 * 0.8 / 0.2] * 2, rel=0.05)
    assert snr["mbr_hard"] == pytest.approx([0.8**10 / (1 - 0.8**10)] * 2, rel=0.1)
    assert snr["maxpass_soft"] == pytest.approx([np.nan, 40], rel=0.05, nan_ok=True)


def test_a_pair_of_snrs_is_taken_over_the_same_programs(study):
    # Only the first program varies under both: the second passes no suite in full, the third passes all.
    matrix = study.matrix("t", ["ppff", "pfff", "pppp"], [0, 0, 1], suites=[[0, 1], [2, 3]])
    diagnose(study.folder, [study.write([matrix])], PAIRS)
    row = study.table("snr_ratio", family="maxpass").iloc[0]
    assert (row.ratio, row.left_out) == pytest.approx((1, 2 / 3))
    assert study.table("snr", selector="maxpass_soft").left_out.item() == pytest.approx(2 / 3)


def noisy_tasks(study, tasks, right, wrong):
    """Correct programs pass a case with one probability and wrong ones with another."""
    random = np.random.default_rng(0)
    for task in range(tasks):
        correct = random.random(10) < 0.3
        passed = random.random((10, 24)) < np.where(correct, right, wrong)[:, None]
        verdicts = ["".join(row) for row in np.where(passed, "p", "f")]
        yield study.matrix(task, verdicts, correct, suites=np.arange(24).reshape(4, 6).tolist())


@pytest.mark.parametrize(
    ("tasks", "right", "wrong", "soft", "maxpass"),
    [
        (40, 0.6, 0.2, "supported", "supported"),
        (40, 0.1, 0.4, "contradicted", "contradicted"),
        (40, 0.5, 0.5, "inconclusive", "inconclusive"),
        (19, 0.6, 0.2, "inconclusive", "inconclusive"),
    ],
)
def test_findings_on_planted_effects(study, tasks, right, wrong, soft, maxpass):
    diagnose(study.folder, [study.write(list(noisy_tasks(study, tasks, right, wrong)))], PAIRS)
    assert study.claim("diagnostics", "Soft beats hard for maxpass with 10").finding == soft
    assert study.claim("diagnostics", "MaxPass beats MBR for soft").finding == maxpass


@pytest.mark.parametrize(("cases_a_suite", "finding"), [(3, "supported"), (1, "inconclusive")])
def test_the_snr_claim(study, cases_a_suite, finding):
    suites = np.arange(24).reshape(-1, cases_a_suite).tolist()  # with one case a suite, soft is hard
    matrices = [matrix.model_copy(update={"suites": suites}) for matrix in noisy_tasks(study, 20, 0.8, 0.6)]
    diagnose(study.folder, [study.write(matrices)], PAIRS)
    assert study.claim("diagnostics", "signal-to-noise", "for maxpass").finding == finding


@pytest.mark.parametrize(
    ("verdicts", "suites", "filled"),
    [
        (None, None, set()),
        (["", ""], [], {"budget", "ambiguity"}),
        (["", ""], [[], []], {"budget", "test_quality", "ambiguity"}),
        (["p"], [[0]], {table.name for table in TABLES}),
    ],
)
def test_degenerate_studies(study, verdicts, suites, filled):
    matrices = [study.matrix("t", verdicts, [1] * len(verdicts), suites)] if verdicts else []
    diagnose(study.folder, [study.write(matrices)], Selection())
    assert {table.name for table in TABLES if len(study.table(table.name))} == filled


def test_a_task_with_fewer_programs_or_no_suites_uses_what_it_has(study):
    matrices = [study.matrix("a", ["p", "f", "f", "f"], [1, 0, 0, 0]), study.matrix("b", ["", ""], [1, 0])]
    diagnose(study.folder, [study.write(matrices)], Selection())
    rates = study.table("budget", selector="maxpass_soft").pass_at_1
    assert list(rates) == [(1 / 4 + 1 / 2) / 2, (1 / 2 + 1 / 2) / 2, (1 + 1 / 2) / 2, (1 + 1 / 2) / 2]
