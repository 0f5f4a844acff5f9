"""One model's balanced sets, with what each judge made of each program."""

from collections import defaultdict

from crosstest.experiments.counterfeits.records import Judgement, Specimen
from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.experiments.counterfeits.views import judgements_file, judging, sets_file
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.tasks import Pair
from crosstest.records.views import read_view
from crosstest.results.folder import Folder

JudgedSet = list[tuple[Specimen, dict[str, Judgement]]]  # each program with its judgements, by judge


def judged_sets(study: SharedSettings, settings: Counterfeits, folder: Folder, pair: Pair) -> dict[str, JudgedSet]:
    """By task, with the counterfeits before the correct programs."""
    judged: defaultdict[tuple[str, str], dict[str, Judgement]] = defaultdict(dict)
    for dataset, judge in judging(study, settings):
        for one in read_view(judgements_file(folder, dataset, judge), Judgement) if dataset == pair[0] else ():
            if one.generator == pair[1]:
                judged[one.task_id, one.solution][judge] = one
    found = defaultdict(list)
    for specimen in sorted(read_view(sets_file(folder, *pair), Specimen), key=lambda one: one.label == "correct"):
        found[specimen.task_id].append((specimen, judged[specimen.task_id, specimen.solution]))
    return found
