"""Finding a selector that cannot pick before any reply is paid for."""

from crosstest.experiments.pick.pick import chosen_selector
from crosstest.experiments.pick.settings import Pick
from crosstest.pipeline.settings import SharedSettings


def check(study: SharedSettings, settings: Pick) -> None:
    chosen_selector(settings, study.selection)
