"""One model's balanced sets, with what each judge made of each program."""

from collections import defaultdict

from crosstest.records.counterfeits import Judgement, Specimen
from crosstest.records.tasks import Pair
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.study.whole import Study


def counterfeits_of(folder: Folder, study: Study, pair: Pair) -> dict[str, list[tuple[Specimen, dict[str, Judgement]]]]:
    """By task, with the counterfeits before the correct programs. A program's judgements are by judge."""
    judged: defaultdict[tuple[str, str], dict[str, Judgement]] = defaultdict(dict)
    for dataset, judge in study.judging:
        for one in read_view(folder.judgements(dataset, judge), Judgement) if dataset == pair[0] else ():
            if one.generator == pair[1]:
                judged[one.task_id, one.solution][judge] = one
    found = defaultdict(list)
    for specimen in sorted(read_view(folder.counterfeits(*pair), Specimen), key=lambda one: one.label == "correct"):
        found[specimen.task_id].append((specimen, judged[specimen.task_id, specimen.solution]))
    return found
