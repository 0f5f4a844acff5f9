"""report.html, with the figures and LaTeX tables beside it."""

import base64
import hashlib
import multiprocessing
import os
import re
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from crosstest.analysis.claims import MIN_TASKS
from crosstest.display.answers import StudyAnswer
from crosstest.display.figure_files import save_figure
from crosstest.display.latex import paper_source
from crosstest.display.listings import Layout, Listing, lay_out
from crosstest.display.sections import Plot, ReportSection
from crosstest.display.text import clipped, counted, visible
from crosstest.experiments import EXPERIMENTS
from crosstest.records.claims import CLAIMS
from crosstest.report import basis, explorer, findings
from crosstest.report.cautions import cautions
from crosstest.report.claims import topics
from crosstest.report.costs import costs
from crosstest.report.provenance import provenance
from crosstest.report.table_notes import table_notes
from crosstest.results.claims import read_outcomes
from crosstest.results.folder import Folder
from crosstest.results.tables import read_table, write_table
from crosstest.results.written import Written
from crosstest.study.whole import Study
from crosstest.system.files import allocated_cores, write_text
from crosstest.system.processes import end_with_parent
from crosstest.system.progress import progress

_OWN_SECTIONS = [(each, part.SECTIONS) for each in EXPERIMENTS if (part := each.part("section"))]
_FIRST, *_LATER = (sections for _, sections in _OWN_SECTIONS)
SECTIONS = (*_FIRST, basis.SECTION, *(section for sections in _LATER for section in sections))

# In bytes. Tables get what the figures and the explorer leave.
PAGE_BUDGET = 24_000_000
FIGURE_BUDGET = 7_000_000
MOST_ROWS = 400  # of a table, or of a claim's comparisons

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("address.js", "tasks.js", "matrix.js", "details.js", "explorer.js", "tables.js")
_CLAIMS = Listing(CLAIMS)


class _Image(NamedTuple):
    name: str
    data: str  # base64, or empty if the page has no room for it
    width: int
    height: int


class _ShownFigure(NamedTuple):
    plot: Plot
    images: list[_Image]


class _ShownTable(NamedTuple):
    listing: Listing
    layout: Layout


class _ShownAnswer(NamedTuple):
    question: str
    sentences: list[str]
    rows: _ShownTable


def write_report(
    views: list[Path],
    tables: dict[str, Path],
    claims: list[Path],
    own_tables: dict[str, Path],
    typeset: Path,
    drawn: Path,
    page: Path,
    study: Study,
) -> None:
    """Figures and LaTeX tables go into a folder each, since only the results can tell which of them there are."""
    folder = Folder(page.parent, only=frozenset(views))
    data = {name: _in_study_order(read_table(path), study) for name, path in tables.items()}
    drawn.mkdir(parents=True, exist_ok=True)
    plots = [part for section in SECTIONS for part in section.parts if isinstance(part, Plot)]
    sheets = [(plot, name, rows) for plot in plots for name, rows in plot.sheets(data)]
    _claim_figures(folder, [name for _, name, _ in sheets])
    # The slowest jobs go first, so that no core is left with one at the end.
    counts, *rest = _run(
        [
            partial(basis.count_basis, folder, study),
            *(partial(explorer.collect, folder, study, pair) for pair in study.pairs),
            *(partial(save_figure, plot.draw, rows, drawn / name) for plot, name, rows in sheets),
        ]
    )
    collections, pictures = rest[: len(study.pairs)], rest[len(study.pairs) :]
    for name, table in counts.items():
        write_table(own_tables[name], table)
    data |= {name: _in_study_order(table, study) for name, table in counts.items()}

    images: dict[str, list[_Image]] = {}
    room = FIGURE_BUDGET
    for (plot, name, _), (picture, width, height) in zip(sheets, pictures, strict=True):
        encoded = base64.b64encode(picture).decode()
        room -= len(encoded)
        images.setdefault(plot.name, []).append(_Image(name, encoded if room >= 0 else "", width, height))

    listings = [_CLAIMS, *(part for section in SECTIONS for part in section.parts if isinstance(part, Listing))]
    # A column that names the study's only dataset or model says nothing.
    columns = {"dataset": study.datasets} | dict.fromkeys(("model", "generator"), study.models)
    same = tuple(column for column, names in columns.items() if len(names) == 1)
    shown_as = {listing.table.name: listing for listing in listings}
    layouts = {name: lay_out(shown_as[name], table, same) for name, table in data.items()}
    for name, notes in table_notes(SECTIONS, data, folder, study).items():
        layouts[name] = layouts[name]._replace(notes=notes)
    sources = {name: paper_source(shown_as[name], data[name], same, layouts[name].notes) for name in data}
    _write_latex(folder, typeset, sources)

    named = len(study.pairs) > 1
    settings = {section.name: study.section_of(each) for each, sections in _OWN_SECTIONS for section in sections}
    remarks = {section.name: list(section.notices(settings.get(section.name), data)) for section in SECTIONS}
    shown = [(section, list(_parts(section, images, layouts))) for section in SECTIONS if section.needed(data)]
    answers = [*(answer for section in SECTIONS for answer in section.answers(data)), *costs(data)]
    render = partial(
        _render,
        study=study,
        tasks=int(data["coverage"].groupby("dataset")["scored"].max().sum()),
        answers=[_shown_answer(answer, same) for answer in answers],
        typeset={name for name, source in sources.items() if source},
        featured=[_ShownFigure(plot, images[plot.name]) for plot in plots if plot.in_findings and plot.name in images],
        warnings=[caution.sentence(named) for caution in cautions(folder)],
        notices=[
            *findings.notices(study, data, basis.without_reference(folder, study)),
            *(remark for said in remarks.values() for remark in said),
        ],
        topics=topics([outcome for path in claims for outcome in read_outcomes(path)], named),
        claims=_ShownTable(_CLAIMS, layouts["claims"]) if "claims" in layouts else None,
        remarks=remarks,
        sections=[(section, parts) for section, parts in shown if parts],
        explorer=explorer.assemble(collections),
        provenance=provenance(folder, study),
    )
    rows = MOST_ROWS
    while len((text := render(most_rows=rows)).encode()) > PAGE_BUDGET and rows > 10:
        rows //= 2
    write_text(page, text)


def _in_study_order(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The files list models alphabetically, which would put step-1000 before step-500."""
    places = {name: at for at, name in enumerate(study.models)}
    by = [column for column in ("dataset", "model", "generator", "judge") if column in table]
    return table.sort_values(
        by, key=lambda names: names if names.name == "dataset" else names.map(places), kind="stable", ignore_index=True
    )


def _shown_answer(answer: StudyAnswer, same: tuple[str, ...]) -> _ShownAnswer:
    listing = Listing(answer.table)
    return _ShownAnswer(answer.question, answer.sentences, _ShownTable(listing, lay_out(listing, answer.rows, same)))


def _write_latex(folder: Folder, typeset: Path, sources: dict[str, str | None]) -> None:
    """A table that no longer has a LaTeX form loses the file of an earlier run."""
    typeset.mkdir(parents=True, exist_ok=True)
    written = Written(folder)
    written.claim([folder.latex(name) for name, source in sources.items() if source])
    written.remove(folder.latex(name) for name, source in sources.items() if not source)
    for name, source in sources.items():
        if source:
            write_text(typeset / folder.latex(name).name, source)


def _run(jobs: list[Callable[[], Any]]) -> list[Any]:
    # Forked workers need not import Matplotlib again. They start before the progress bar's thread does.
    workers, fork = min(allocated_cores(), len(jobs), 8), multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, fork, _follow, (os.getpid(),))
    try:
        futures = [pool.submit(job) for job in jobs]
        with progress("Report", len(jobs)) as advance:
            for future in as_completed(futures):
                future.result()
                advance(1)
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


def _follow(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and never outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    end_with_parent(parent, signal.SIGKILL)


def _parts(
    section: ReportSection, images: dict[str, list[_Image]], layouts: dict[str, Layout]
) -> Iterator[_ShownFigure | _ShownTable]:
    for part in section.parts:
        if isinstance(part, Plot) and part.name in images and not part.in_findings:
            yield _ShownFigure(part, images[part.name])
        elif isinstance(part, Listing) and part.table.name in layouts and layouts[part.table.name].rows:
            yield _ShownTable(part, layouts[part.table.name])


def _claim_figures(folder: Folder, names: list[str]) -> None:
    """Make room for the figures that were drawn, and remove those of an earlier run that no longer are."""
    current = [folder.figures / f"{name}.{suffix}" for name in names for suffix in ("png", "pdf")]
    written = Written(folder)
    written.claim(current)
    written.remove(path for path in written.files if path.parent == folder.figures and path not in current)


def _with_code(text: str) -> Markup:
    """Our own prose, in which backticks mark names."""
    return Markup(re.sub("`(.*?)`", r"<code>\1</code>", str(escape(text))))


def _render(**values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clipped=clipped, counted=counted, with_code=_with_code)
    style, *scripts = ((_TEMPLATES / name).read_text("utf-8") for name in ("page.css", *_SCRIPTS))
    scripts += [path.read_text("utf-8") for each in EXPERIMENTS for path in each.folder.glob("explorer.js")]
    script = '"use strict";\n(() => {\n' + "\n".join(scripts) + "})();"
    # The page's policy lets the browser run this one script, and fetch nothing.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    fixed = {"style": style, "script": script, "script_hash": script_hash}
    return visible(environment.get_template("page.html").render(values | fixed, min_tasks=MIN_TASKS))
