"""The counterfeit study: mine wrong programs that look right, ask judges about them, and score the judges."""

from crosstest.errors import StudyError, suggest
from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.experiments.counterfeits.tables import LIMITS, TABLES
from crosstest.experiments.counterfeits.views import judgements_file, judging, sets_file
from crosstest.pipeline.experiment import Experiment, ExperimentSettings, Locate, Requests, ShowOption
from crosstest.pipeline.settings import SharedSettings


def _resolve(study: SharedSettings, settings: Counterfeits, _: Locate) -> Counterfeits:
    key = ("counterfeits", "judges")
    for index, name in enumerate(settings.judges or []):
        if name not in study.models:
            raise StudyError((*key, index), f"the study has no {name!r}. {suggest(name, study.models)}")
        if study.models[name].imported:
            problem = f"{name!r} has only imported samples, so it can be a generator but not a judge. Remove it here."
            raise StudyError(key, problem)
    return settings


EXPERIMENT: Experiment[Counterfeits] = Experiment(
    "counterfeits",
    "score_counterfeits",
    TABLES,
    settings=ExperimentSettings(Counterfeits, "Switches the counterfeit study on.", model_lists=("judges",)),
    resolve=_resolve,
    claims=True,
    limits=LIMITS,
    every_input=True,
    requests=Requests("judge", "judging by", "judged", judging, judgements_file, sampled_alike=False),
    views=lambda study, settings, folder: (sets_file(folder, *pair) for pair in study.pairs),
    show_option=ShowOption("counterfeits", "Read the counterfeits and their judges."),
)
