"""tables/counterfeit_*.csv, and the counterfeit study's claims."""

from pathlib import Path

from crosstest.analysis.settings import Selection
from crosstest.experiments.counterfeits.claims import judge_claims
from crosstest.experiments.counterfeits.generator_rates import score_generator
from crosstest.experiments.counterfeits.judge_rates import Rates, add_rows
from crosstest.experiments.counterfeits.records import Judgement
from crosstest.experiments.counterfeits.tables import TABLES
from crosstest.records.claims import ClaimResult
from crosstest.records.tasks import Pair
from crosstest.records.views import read_view
from crosstest.results.claims import write_outcomes
from crosstest.results.tables import TableRows


def score_counterfeits(
    sets: dict[Pair, Path],
    matrices: dict[Pair, Path],
    judgements: dict[Pair, Path],
    tasks: dict[str, Path],
    tables: dict[str, Path],
    claims: Path,
    selection: Selection,
) -> None:
    rows, outcomes = TableRows(*TABLES), list[ClaimResult]()
    strengths = {
        pair: score_generator(pair, tasks[pair[0]], matrices[pair], sets[pair], selection, rows) for pair in sets
    }
    for (dataset, judge), path in judgements.items():
        judged = list(read_view(path, Judgement))
        by_generator = {
            generator: Rates(judgement for judgement in judged if judgement.generator == generator)
            for generator in sorted({judgement.generator for judgement in judged})
        }
        for generator, rates in by_generator.items():
            add_rows(rows, dataset, generator, judge, rates)
        known = {generator: strengths[dataset, generator] for generator in by_generator}
        outcomes += judge_claims(dataset, judge, Rates(judged), by_generator, known, rows)
    rows.write(tables)
    write_outcomes(claims, outcomes)
