import numpy as np
import pytest
from stages import simulate

from crosstest.experiments.theory.simulations import closed_form_snr
from crosstest.results.folder import Folder
from crosstest.results.tables import read_table


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("theory"))
    simulate(folder)
    return lambda name: read_table(folder.table(name))


def test_the_closed_form_on_paper():
    assert closed_form_snr(0.5, 3) == pytest.approx({"soft": 3, "hard": 1 / 7, "ratio": 21})


def test_the_simulation_matches_the_closed_form_and_the_bound(table):
    snr = table("theory_snr")
    assert list(snr.simulated) == pytest.approx(list(snr.closed_form), rel=0.1)
    assert ((snr.simulated - snr.closed_form).abs() <= snr.ci_high - snr.ci_low + 1e-9).all()  # four standard errors
    ratios = snr[snr.estimate == "ratio"]
    assert (ratios.closed_form >= ratios.suites**2).all()
    assert (ratios.bound == ratios.suites**2).all()


def test_regret_is_sublinear_with_no_ambiguity(table):
    regret = table("theory_regret").query("delta == 0").set_index("round").regret
    assert regret[50] < regret[200] < regret[50] * np.sqrt(200 / 50)


@pytest.mark.parametrize("measure", ["late_slope", "similarity_hard", "pass_hard"])
def test_the_planted_delta_is_recovered(table, measure):
    rows = table("theory_delta").query("measure == @measure")
    assert list(rows.value) == pytest.approx([0, 0.1, 0.2, 0.4], abs=0.05)
    assert (rows.ci_low.to_numpy()[1:] > rows.ci_high.to_numpy()[:-1]).all()
