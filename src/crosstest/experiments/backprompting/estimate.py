"""How many requests a job of backprompting would make."""

from crosstest.experiments.backprompting.backprompt import missing_rounds, most_requests
from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.pipeline.experiment import Forecast
from crosstest.pipeline.settings import SharedSettings


def requests_left(study: SharedSettings, settings: Backprompting, job: Forecast) -> int:
    if job.same_verdicts:  # feedback depends on them
        return missing_rounds(**job.arguments, seeds=study.seeds, backprompting=settings, execution=study.execution)
    return job.task_count * len(study.seeds) * most_requests(settings)
