"""Replies to programs and suites."""

from pathlib import Path

from crosstest.extraction.programs import extract_program
from crosstest.extraction.reasoning import without_drafts
from crosstest.extraction.suites import extract_suite, whole_lines
from crosstest.records.replies import Program, Suite
from crosstest.records.tasks import read_outlines
from crosstest.records.views import write_view
from crosstest.store.replies import read_samples


def extract(source: Path, replies: Path, programs: Path, suites: Path, store: Path) -> None:
    tasks = {task.task_id: task for task in read_outlines(source)}
    found_programs, found_suites = [], []
    for sample in without_drafts(lambda: read_samples(replies, store)):
        task = tasks[sample.task_id]
        place = {"task_id": task.task_id, "seed": sample.seed, "index": sample.index, "missing": sample.reply.missing}
        if sample.kind == "program":
            code = extract_program(task, sample.reply.text, sample.form)
            found_programs.append(Program(**place, code=code, logprob=sample.reply.logprob))
        else:
            text = sample.reply.text if sample.form == "continuation" else whole_lines(sample.reply)
            cases = extract_suite(task, text, sample.form)
            found_suites.append(Suite(**place, cases=cases))
    write_view(programs, found_programs)
    write_view(suites, found_suites)
