"""The built-in strategies. They use only what a user's own can, and docs/strategies.md shows them."""

from collections.abc import AsyncIterator

from crosstest.experiments.backprompting.strategy_arguments import (
    StrategyCell,
    StrategyModel,
    StrategySandbox,
    StrategyTask,
)


async def repair(task: StrategyTask, model: StrategyModel, sandbox: StrategySandbox) -> AsyncIterator[str]:
    """Repair the program that has failed the fewest cases, the latest among equals."""
    program, cases = await model.program(), await model.suite()
    tried = []
    while True:
        yield program
        tried.append((program, [cell for cell in await sandbox.run(program, cases) if not cell.passed]))
        best, failed = min(reversed(tried), key=lambda attempt: len(attempt[1]))
        if not failed:
            return
        program = await model.program(repair_prompt(task, best, failed))


async def thompson(task: StrategyTask, model: StrategyModel, sandbox: StrategySandbox) -> AsyncIterator[str]:
    """Repair the program with the highest draw from its Beta distribution (REx, arXiv 2405.17503)."""
    program, cases = await model.program(), await model.suite()
    tried, alphas, betas = [], [], []
    while True:
        yield program
        failed = [cell for cell in await sandbox.run(program, cases) if not cell.passed]
        if not failed:
            return
        passed = 1 - len(failed) / len(cases)
        tried.append((program, failed))
        alphas.append(1 + 20 * passed)
        betas.append(1 + 20 * (1 - passed))
        draws = list(map(task.random.betavariate, alphas, betas))
        chosen = draws.index(max(draws))
        betas[chosen] += 1
        program = await model.program(repair_prompt(task, *tried[chosen]))


def repair_prompt(task: StrategyTask, program: str, failed: list[StrategyCell]) -> str:
    failures = "".join(f"Failed test:\n{cell.case}\nResult:\n{cell.message}\n\n" for cell in failed[:3])
    return (
        f"This attempt at the task below fails some tests:\n\n```\n{program.strip()}\n```\n\n{failures}"
        f"Correct it. Where a test and the task disagree, follow the task.\n\nThe task:\n\n{task.request}"
    )
