import pytest
from stages import join_claims, score

from crosstest.analysis.evidence import Evidence
from crosstest.analysis.settings import Selection
from crosstest.records.claims import ClaimResult, Hypothesis
from crosstest.results.claims import write_outcomes


def test_the_table_averages_seeds_within_tasks(study):
    pair = study.write(
        [
            study.matrix("a", ["p", "f", "f"], [1, 0, 0], seed=0),
            study.matrix("a", ["p", "p", "f"], [0, 1, 1], seed=1),
            study.matrix("b", ["p"], [0]),
        ]
    )
    score(study.folder, [pair], Selection(k=[2, 1, 2], selectors=["oracle", "last", "maxpass_soft", "random"]))
    assert study.folder.table("selection").read_text() == (
        "dataset,model,selector,k,pass_at_k,ci_low,ci_high\n"
        "d,m,random,1,0.25,0,1\n"
        "d,m,random,2,0.416666666667,0,1\n"
        "d,m,maxpass_soft,1,0.375,0,1\n"
        "d,m,maxpass_soft,2,0.5,0,1\n"
        "d,m,oracle,1,0.5,0,1\n"
        "d,m,oracle,2,0.5,0,1\n"
    )


@pytest.mark.parametrize(("programs", "ks"), [(1, [1]), (2, [1, 2]), (9, [1, 2]), (10, [1, 2, 10])])
def test_a_k_needs_a_task_with_that_many_programs(study, programs, ks):
    score(study.folder, [study.write([study.matrix("a", ["p"] * programs, [1] * programs)])], Selection())
    assert list(study.table("selection", selector="b4").k) == ks


def test_with_no_suites_every_selector_is_random(study):
    score(study.folder, [study.write([study.matrix("a", [""] * 4, [1, 0, 0, 0])])], Selection(k=[1]))
    rates = study.table("selection").set_index("selector").pass_at_k
    assert (rates.pop("oracle"), set(rates), len(rates)) == (1, {0.25}, 14)


def test_a_pair_with_no_programs_gets_no_rows(study):
    score(study.folder, [study.write([])], Selection())
    assert study.folder.table("selection").read_text() == "dataset,model,selector,k,pass_at_k,ci_low,ci_high\n"


def test_claims_are_joined_in_order(study):
    nan = float("nan")
    write_outcomes(
        study.folder.claims("a"),
        [ClaimResult(Hypothesis("A, b", "x"), "", "007", "=m", -0.5, -1, -0.25, "contradicted", 20, 0.01)],
    )
    write_outcomes(study.folder.claims("b"), [])
    write_outcomes(
        study.folder.claims("c"),
        [ClaimResult(Hypothesis("C", "x"), "", "d", "NA", nan, nan, nan, "inconclusive", 0, nan)],
    )
    join_claims(study.folder, ["a", "b", "c"])
    assert study.folder.table("claims").read_text() == (
        "claim,dataset,model,effect,ci_low,ci_high,finding,tasks,p_value,p_adjusted\n"
        '"A, b (x)",007,\'=m,-0.5,-1,-0.25,contradicted,20,0.01,0.01\n'
        "C (x),d,NA,,,,inconclusive,0,,\n"
    )


def test_evidence_holds_nothing_of_the_hidden_test(study):
    one, other = (Evidence.from_matrix(study.matrix("t", ["pf", "fp"], right)) for right in ([1, 0], [0, 1]))
    assert repr(vars(one)) == repr(vars(other))
