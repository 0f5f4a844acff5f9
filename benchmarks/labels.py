"""Compare our `humaneval-plus` verdicts with the 850 labels that The Counterfeit Conundrum's authors published.

python benchmarks/labels.py [results/labels]

Prints each disagreement with our reason. Exits 1 if fewer than 98% agree.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crosstest.datasets.downloads import locate
from crosstest.datasets.settings import Dataset
from crosstest.extraction.programs import extract_program
from crosstest.judge.runner import Runner, outcome
from crosstest.pipeline.check_references import check_references
from crosstest.pipeline.load_tasks import load_tasks
from crosstest.records.tasks import Task
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution
from crosstest.system.files import allocated_cores
from crosstest.system.progress import progress
from crosstest.system.rows import read_rows

DATASET = "humaneval-plus"


def main(out: str = "results/labels") -> int:
    labels = [row.fields for row in read_rows(locate("public:counterfeit_humaneval_cl34b.jsonl"))]
    folder, execution = Folder(Path(out)), Execution()
    settings = Dataset(benchmark=DATASET, tasks=sorted({label["task_id"] for label in labels}), max_lost=0)
    load_tasks(folder.source(DATASET), DATASET, settings)
    check_references(folder.source(DATASET), [], folder.checked(DATASET), folder.store, DATASET, settings, execution)

    def compare(task: Task) -> list[str]:
        lines = []
        for label in (label for label in labels if label["task_id"] == task.task_id):
            program = extract_program(task, label["solution"], "solution")
            ours = outcome(task, runner.hidden(task, program).result())
            if ours.passed != label["verdict"]:
                published = f"published {label['verdict']} ({label['pass_rate_plus']:.2%} of extra inputs)"
                lines.append(f"{label['sample_id']}: {published}, ours {ours.verdict}. {ours.message}")
        return lines

    tasks, differing = list(read_view(folder.checked(DATASET), Task)), []
    with (
        ThreadPoolExecutor(allocated_cores()) as threads,
        Runner(folder.store, execution) as runner,
        progress("Judging", len(tasks)) as advance,
    ):
        for lines in threads.map(compare, tasks):
            differing += lines
            advance(1)
    agreeing = len(labels) - len(differing)
    print(*differing, f"{agreeing} of {len(labels)} verdicts agree ({agreeing / len(labels):.1%})", sep="\n")
    return int(agreeing < 0.98 * len(labels))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
