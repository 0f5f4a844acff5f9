"""How many requests a judge's job would make."""

from crosstest.experiments.counterfeits.judge import missing_judgements, most_requests
from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.experiments.counterfeits.views import sets_file
from crosstest.pipeline.experiment import Forecast
from crosstest.pipeline.settings import SharedSettings


def requests_left(study: SharedSettings, settings: Counterfeits, job: Forecast) -> int:
    sets = {(job.dataset, name): sets_file(job.folder, job.dataset, name) for name in study.models_of(job.dataset)}
    if job.same_verdicts and job.still_hold(list(sets.values())):
        return missing_judgements(**job.arguments, sets=sets, counterfeits=settings, seed=study.seeds[0])
    return job.task_count * len(sets) * most_requests(settings)
