"""Loading each strategy before any work is done."""

from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.pipeline.settings import SharedSettings


def check(_: SharedSettings, settings: Backprompting) -> None:
    for arm in settings.arms:
        if arm.file:
            from crosstest.experiments.backprompting.strategy_loop import load_strategy

            load_strategy(arm)
