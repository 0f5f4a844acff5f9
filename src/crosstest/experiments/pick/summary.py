"""The picks in a terminal, when a run ends."""

import json
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from crosstest.display.console import plain, text_table
from crosstest.display.notes import missing_notes
from crosstest.display.text import counted
from crosstest.experiments.pick.views import picks_file, questions_file
from crosstest.records.usage import Usage
from crosstest.results.folder import Folder

_MOST_PICKS = 20


def print_summary(folder: Folder, usage: Iterable[Usage]) -> None:
    picks = [json.loads(line) for line in picks_file(folder).read_bytes().splitlines()]
    table = text_table("task", "model", "passes", "programs that behave alike")
    for pick in picks[:_MOST_PICKS]:
        passed, cases = len(pick["passed_cases"]), len(pick["passed_cases"]) + len(pick["failed_cases"])
        alike = f"{pick['agreement']:.0%} of {pick['programs']}" if cases else "no case to tell by"
        table.add_row(plain(pick["task_id"]), plain(pick["model"]), f"{passed} of {counted(cases, 'case')}", alike)
    console = Console(highlight=False)
    console.print(table)
    for sentence in missing_notes(map(dict, usage)):
        console.print(Text("Warning: ", "yellow") + plain(f"{sentence} A task with no program left has no pick."))
    for pick in (pick for pick in picks if pick["unmet_answers"]):
        sentence = (
            f"No program of {pick['model']} fits all your answers for {pick['task_id']}. The pick fails "
            f"{'; '.join(pick['unmet_answers'])}. To sample again with the answers in the prompt, list the task in "
            "`pick.in_prompts`. If it is there already, reword the prompt or sample more programs."
        )
        console.print(Text("Warning: ", "yellow") + plain(sentence))
    if questions := len(questions_file(folder).read_bytes().splitlines()):
        print(f"{counted(questions, 'question')}: {questions_file(folder).absolute()}")
        print("Copy that file, add a `result` to the rows that you can answer, and name the copy in `pick.answers`.")
    print(f"{counted(len(picks), 'pick')}: {picks_file(folder).absolute()}")
