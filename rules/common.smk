# The study that is being run, and what the rules have in common.
import json
import sys

from pydantic_core import to_jsonable_python

from crosstest.experiments import EXPERIMENTS
from crosstest.generation.spending import Account
from crosstest.plan import targets, warm_starts
from crosstest.plan.fingerprints import code_hash, source_hash, weights_stamp
from crosstest.plan.launch import BIRTH, failures
from crosstest.plan.missing import retry_marks
from crosstest.plan.resources import Workload
from crosstest.plan.workflow import mistakes_reported, one_of, open_plan
from crosstest.records.usage import retry_mark
from crosstest.report.tables import TABLES as OWN_TABLES
from crosstest.results.folder import Folder
from crosstest.system.files import WORKFLOW, allocated_cores

with mistakes_reported():
    PLAN = open_plan(
        config,
        workflow.overwrite_configfiles,
        workflow.config_settings.config,
        workflow.resource_settings.cores or allocated_cores(),
        launching=workflow.is_main_process,
    )

STUDY, FOLDER = PLAN.study, Folder()
DATASET, PAIR = "{dataset}", ("{dataset}", "{model}")
SHARE_OF_TASKS = "work/datasets/{dataset}/shares/{replica}-of-{replicas}.jsonl"
RESULTS = [*targets.outputs(STUDY, FOLDER), *targets.files_of(OWN_TABLES, FOLDER), FOLDER.drawn, FOLDER.report]
SELECTING = {"selection": STUDY.selection, "files": lambda w: [source_hash(file) for file, _ in STUDY.selection.own]}
# Read once, before any job can change them.
RETRY_MARKS = retry_marks(STUDY, Folder(PLAN.root))
# The number of shards changes no verdict, so it is no setting of the stages.
EXECUTION = STUDY.execution.model_copy(update={"shards": None})

# How a rule calls its stage, which is a function in the package.
#
# The stage is called with the rule's named inputs, named outputs and settings, and with those wildcards that it has a
# parameter for. It gets nothing else, so no file or setting can change a result unseen. An input with no name only
# orders the jobs.

# Snakemake tracks this text and not its placeholders' values, so a reinstall reruns nothing.
RUN = "exec {params.program:q} {log:q} {threads} $PPID 2>&1 <<< {params.job:q}"

# Snakemake flattens a rule's files to lists of strings, so the key of each file is kept here.
KEYS = {}


def stage(script, files=(), **settings):
    """The params of a rule that runs scripts/SCRIPT.py.

    The job runs again when `settings` change, or the code that the script imports, or the hashes in `files`. Each of
    `settings` and `files` is a value, or a function of the wildcards.
    """

    def given(value, wildcards):
        return to_jsonable_python(value(wildcards) if callable(value) else value)

    def values(wildcards):
        return {name: given(value, wildcards) for name, value in settings.items()}

    def job(wildcards, input, output):
        paths = dict(**dict(input.items()), **dict(output.items()))
        keys = {path: KEYS[path] for path in (*input, *output) if path in KEYS}
        return json.dumps(
            {"arguments": dict(**paths, **values(wildcards)), "wildcards": dict(wildcards.items()), "keys": keys}
        )

    return {
        "settings": lambda wildcards: json.dumps(values(wildcards), sort_keys=True),
        "code": lambda wildcards: code_hash(script),
        "files": lambda wildcards: given(files, wildcards),
        # Snakemake does not track a param that takes `input`.
        "program": lambda wildcards, input: warm_starts.command(script),
        "job": job,
    }


def keyed(path_of, keys):
    """A file for each key, such as the matrices of each (dataset, model). A stage may take them as a dictionary."""
    paths = [path_of(*key) if isinstance(key, tuple) else path_of(key) for key in keys]
    KEYS.update(zip(map(str, paths), keys))
    return paths


def tables(declared, category):
    """The CSV files of some tables, marked for `snakemake --report`."""
    marked = lambda name: report(FOLDER.table(name), category=category, labels={"table": name})
    return keyed(marked, [table.name for table in declared])


def tables_of(experiment):
    return tables(next(each.tables for each in EXPERIMENTS if each.name == experiment), experiment)


def model_of(wildcards):
    return STUDY.models[wildcards.model]


def of_every_model(view):
    """A view of each model that runs on the job's dataset."""
    return lambda w: keyed(view, [pair for pair in STUDY.pairs if pair[0] == w.dataset])


def lent_replies(wildcards):
    lender = model_of(wildcards).tests_from
    return [FOLDER.replies(wildcards.dataset, lender)] if lender else []


def judged_elsewhere(dataset, model):
    """The matrices of another study that hold in this one too."""
    return FOLDER.pair_view(dataset, model, "judged.jsonl")


def asking(rule, own_code=(), **settings):
    """What `stage` takes for a rule that asks a model. `own_code` lists the user's Python files that it runs."""
    return {
        "files": lambda w: [
            weights_stamp(model_of(w).model),
            RETRY_MARKS.get(retry_mark(FOLDER.usage(w.dataset, w.model, rule))),
            *map(source_hash, own_code),
        ],
        "settings": model_of,
        "sampling": lambda w: STUDY.sampling_of(w.model),
        "prompts": lambda w: STUDY.prompts_of(w.model),
        "store": FOLDER.store,
        **settings,
    }


def after_twins(view, pairs, sampled_alike=True):
    """The outputs of earlier models that make some of the same requests, which are then paid for once."""

    def earlier(wildcards):
        twins = STUDY.twins_before(wildcards.dataset, wildcards.model, sampled_alike=sampled_alike)
        return [view(wildcards.dataset, twin) for twin in twins if (wildcards.dataset, twin) in pairs][-1:]

    return earlier


def share_of_tasks(wildcards):
    return SHARE_OF_TASKS.format(**wildcards, replicas=model_of(wildcards).replicas)


def of_replica(name):
    return str(FOLDER.pair_view(*PAIR, f"replica-{{replica}}/{name}"))


def after_replicas(rule):
    def usage_files(wildcards):
        count = model_of(wildcards).replicas
        numbers = range(1, count + 1) if count > 1 else ()
        return [of_replica(f"{rule}.usage.jsonl").format(**wildcards, replica=number) for number in numbers]

    return usage_files


def account(sampled_alike=True):
    """How a job that asks a model keeps count."""

    def of(wildcards):
        twins = STUDY.twins_before(wildcards.dataset, wildcards.model, sampled_alike=sampled_alike)
        place = {"model": wildcards.model, "replica": wildcards.get("replica")}
        return Account(**place, twins=twins, max_cost=STUDY.max_cost, folder=FOLDER.spending)

    return of


def figures(wildcards):
    """Which figures a study has depends on its results, so they are known once the report is made."""
    drawn = Path(checkpoints.report.get().output.drawn)
    return sorted(FOLDER.figures / path.name for path in drawn.glob("[!.]*"))


def drawn_figure(wildcards):
    drawn = checkpoints.report.get().output.drawn
    return {suffix: f"{drawn}/{wildcards.figure}.{suffix}" for suffix in ("png", "pdf")}
