import shutil
import warnings

import matplotlib.style
import pandas as pd
import pytest
from display.article import compiled
from matplotlib.backends.backend_agg import FigureCanvasAgg
from report import made_up
from report.made_up import ODD_NAME, PAPER_ARMS

from crosstest.display import style
from crosstest.display.figure_files import save_figure
from crosstest.display.latex import paper_source
from crosstest.display.listings import Listing, lay_out
from crosstest.display.sections import Plot
from crosstest.experiments.backprompting import figures as backprompting
from crosstest.experiments.counterfeits import figures as counterfeits
from crosstest.experiments.selection import figures as selection
from crosstest.records.claims import CLAIMS
from crosstest.report import basis, page
from crosstest.results.tables import read_table

PARTS = [part for section in page.SECTIONS for part in section.parts]
PLOTS = {part.name: part for part in PARTS if isinstance(part, Plot)}


def scored(root, study, **sizes):
    folder = made_up.random_folder(root, study, **sizes)
    return {name: read_table(folder.table(name)) for name in made_up.score(folder, study, everything=True)}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """A study with every section, in which one model is used on one dataset only."""
    models = {
        ODD_NAME: made_up.ASKED | {"point": {"of": "x", "values": {"sampling.top_p": "0.5"}}},
        "an-unusually-long-name-for-a-model-235B-A22B": made_up.ASKED
        | {"datasets": ["dx"], "point": {"of": "x", "values": {"sampling.top_p": "1"}}},
    }
    settings = {
        "backprompting": {"rounds": 3, "arms": [PAPER_ARMS[0], PAPER_ARMS[-1]]},
        "selection": {
            "selectors": ["random", "last", "codet_soft", "codet_hard", "mbr_soft", "mbr_output_soft", "oracle"]
        },
        "counterfeits": {},
        "fuzzing": {},
        "questions": {},
        "mutation": {},
    }
    study = made_up.Study(
        datasets={name: {"benchmark": "starter"} for name in ("d", "dx", "cpp")}, models=models, **settings
    )
    return scored(tmp_path_factory.mktemp("everything"), study, tasks=4, programs=4)


@pytest.fixture(autouse=True)
def _as_in_the_report():
    with matplotlib.style.context(["default", style.SETTINGS]), warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # a missing glyph, or a layout that collapsed
        yield


def assert_fits(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.get_layout_engine().execute(figure)
    drawn, (width, height) = figure.get_tightbbox(renderer), figure.get_size_inches()
    assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.02
    assert all(panel.bbox.width > 0.9 * figure.dpi and panel.bbox.height > 0.2 * figure.dpi for panel in figure.axes)


def lines(figure, panel=0):
    labelled = (line for line in figure.axes[panel].lines if not line.get_label().startswith("_"))
    return {line.get_label(): (list(line.get_xdata()), list(line.get_ydata())) for line in labelled}


def test_every_table_has_a_listing_that_lays_it_out(tables):
    listings = {part.table.name: part for part in PARTS if isinstance(part, Listing)}
    assert set(listings) == {*tables, *(table.name for table in basis.TABLES)} - {"claims"}
    for name in set(tables) - {"claims"}:
        layout = lay_out(listings[name], tables[name])
        assert layout.rows, name
        assert not [title for title in layout.header if title.startswith("ci ")], name
        shares = any(column.unit == "share" for column in listings[name].table.columns)
        assert any("%" in title for title in layout.header) == shares, name


@pytest.mark.parametrize("name", PLOTS)
def test_every_figure_is_drawn(tables, name):
    ((_, rows),) = PLOTS[name].sheets(tables)
    assert any(panel.has_data() for panel in PLOTS[name].draw(rows).axes)


@pytest.mark.slow
@pytest.mark.parametrize("name", PLOTS)
def test_every_figure_fits_its_page(tables, name):
    ((_, rows),) = PLOTS[name].sheets(tables)
    assert_fits(PLOTS[name].draw(rows))


@pytest.mark.slow
def test_the_smallest_study_is_drawn(tmp_path):
    study = made_up.study_of(backprompting={"rounds": 1}, counterfeits={})
    tables = scored(tmp_path, study, tasks=1, programs=1)
    drawn = {name: plot.draw(rows) for plot in PLOTS.values() if plot.split for name, rows in plot.sheets(tables)}
    assert {"selectors", "backprompting_rounds"} <= set(drawn)
    for figure in drawn.values():
        assert_fits(figure)


def test_a_grid_is_saved_the_same_each_time(tables, tmp_path):
    ((_, rows),) = PLOTS["soft_hard"].sheets(tables)
    for name in "ab":
        save_figure(PLOTS["soft_hard"].draw, rows, tmp_path / name)
    for suffix in (".png", ".pdf"):
        assert (tmp_path / f"a{suffix}").read_bytes() == (tmp_path / f"b{suffix}").read_bytes()


def test_many_models_are_spread_over_several_files():
    rows = [(dataset, f"m{model}", "random", 1, 0.5, 0.4, 0.6) for dataset in "abcde" for model in range(6)]
    table = pd.DataFrame(rows, columns=["dataset", "model", "selector", "k", "pass_at_k", "ci_low", "ci_high"])
    sheets = {name: len(rows) for name, rows in PLOTS["selectors"].sheets({"selection": table})}
    assert sheets == {"selectors": 16, "selectors-2": 8, "selectors-3": 4, "selectors-4": 2}


def test_selectors_stand_by_their_names():
    rows = [("oracle", 0.9, 0.8, 1.0), ("b4", 0.4, 0.3, 0.5), ("random", 0.2, 0.1, 0.3)]
    table = pd.DataFrame(rows, columns=["selector", "pass_at_k", "ci_low", "ci_high"]).assign(
        dataset="d", model="m", k=1
    )
    figure = selection.selectors(table)
    (panel,) = figure.axes
    assert [text.get_text() for text in panel.get_yticklabels()] == ["random", "b4", "oracle"]
    bars = sorted(segment.tolist() for bars in panel.collections for segment in bars.get_segments())
    assert bars == [[[0.1, 0], [0.3, 0]], [[0.3, 1], [0.5, 1]], [[0.8, 2], [1.0, 2]]]
    assert_fits(figure)


def test_arms_are_compared_with_sampling_like_for_like():
    arms = {"none": ("random", "codet_soft"), "self": ("last", "random", "codet_soft"), "oracle": ("last", "oracle")}
    scores = {"random": 0.1, "last": 0.2, "codet_soft": 0.3, "oracle": 0.4}
    rows = [
        ("d", "m", feedback, "independent", "raw", "", round_, name, scores[name], 0, 1, 1000 * round_)
        for feedback, names in arms.items()
        for name in names
        for round_ in range(1, 4 if feedback == "none" else 3)
    ]
    columns = [
        "dataset",
        "model",
        "feedback",
        "order",
        "memory",
        "strategy",
        "round",
        "selector",
        "pass_at_1",
        "ci_low",
        "ci_high",
        "tokens",
    ]
    table = pd.DataFrame(rows, columns=columns)
    assert lines(backprompting.by_round(PLOTS["backprompting_rounds"].rows(table))) == {
        "independent sampling": ([1, 2], [0.1, 0.1]),
        "self, independent, raw": ([1, 2], [0.2, 0.2]),
        "oracle, independent, raw (saw hidden test)": ([1, 2], [0.2, 0.2]),
    }
    by_tokens = lines(backprompting.by_tokens(PLOTS["backprompting_tokens"].rows(table)))
    assert by_tokens["independent sampling"] == ([1, 2, 3], [0.3] * 3)
    assert by_tokens["self, independent, raw"] == ([1, 2], [0.3] * 2)


def test_the_heat_map_has_generators_down_and_judges_across():
    rows = [("weak", "strong", 0.9), ("weak", "weak", 0.5), ("imported", "strong", 0.7)]
    (panel,) = counterfeits.across_models(
        pd.DataFrame(rows, columns=["generator", "judge", "accuracy"]).assign(dataset="d")
    ).axes
    assert [text.get_text() for text in panel.get_yticklabels()] == ["weak", "imported"]
    assert [text.get_text() for text in panel.get_xticklabels()] == ["strong", "weak"]
    assert {text.get_position(): text.get_text() for text in panel.texts} == {(0, 0): "90", (1, 0): "50", (0, 1): "70"}


def test_odd_names_are_drawn_as_they_are_spelt():
    rows = [(name, "self", 1, "last", 0.5, 0.4, 0.6) for name in (ODD_NAME, "型")]
    columns = ["model", "arm", "round", "selector", "pass_at_1", "ci_low", "ci_high"]
    figure = backprompting.models(pd.DataFrame(rows, columns=columns).assign(dataset="$\\nothing{$"))
    assert [text.get_text().strip() for text in figure.legends[0].texts] == [r"_$x^$ <b>&é\u6a21[red]%#", r"\u578b"]
    assert_fits(figure)


def test_arms_with_equal_scores_do_not_hide_one_another(tables):
    plot = PLOTS["backprompting_selectors"]
    _, rows = next(plot.sheets(tables))
    drawn = lines(plot.draw(rows.assign(pass_at_1=0.5)))
    places = [place for arm, (_, heights) in drawn.items() if arm != "independent sampling" for place in heights]
    assert len(drawn) == 3
    assert len(places) == len(set(places))


def test_an_all_zero_series_gets_the_whole_scale(tmp_path):
    table = pd.DataFrame({"selector": ["random", "b4"], "k": [1, 2]}).assign(dataset="d", model="m", pass_at_k=0.0)
    figure = selection.pass_at_k(table)
    style.widen_flat_axes(figure)
    assert figure.axes[0].get_ylim() == (-0.04, 1.04)
    rows = pd.DataFrame({"selector": ["random", "b4", "oracle"], "dataset": "d", "model": "m", "k": 1})
    style.widen_flat_axes(figure := selection.selectors(rows.assign(pass_at_k=0.0, ci_low=0.0, ci_high=0.0)))
    assert figure.axes[0].get_xlim() == (-0.04, 1.04)


@pytest.mark.parametrize(("counts", "drawn"), [([1, 2, 5, 10, 11], [1, 2, 5, 10]), ([1, 2, 5, 8], [1, 2, 5, 8])])
def test_a_budget_curve_has_no_leftover_point(counts, drawn):
    table = pd.DataFrame({"count": counts}).assign(dataset="d", model="m", varied="programs", pass_at_1=0.5)
    assert list(PLOTS["budget_programs"].rows(table)["count"]) == drawn


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
@pytest.mark.parametrize("copies", [0, 1, 5])
def test_every_table_fits_the_page_of_an_article(tables, tmp_path, copies):
    """With one model, two, and ten, whose names are long."""
    sources = []
    for listing in (
        part for part in (*PARTS, Listing(CLAIMS)) if isinstance(part, Listing) and part.table.name in tables
    ):
        table = tables[listing.table.name]
        named = [column for column in ("model", "judge", "baseline_model") if column in table]
        longer = [table.assign(**{name: table[name] + "W" * 7 * n for name in named}) for n in range(copies)]
        table = pd.concat(longer, ignore_index=True) if copies and named else table
        if not copies and "model" in table:
            table = table[table["model"] == table["model"].iloc[0]]
        sources.append(paper_source(listing, table, () if copies else ("model",)) or "")
    assert "Overfull" not in compiled("\n".join(sources), tmp_path)
