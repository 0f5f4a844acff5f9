"""The stages, called with the paths that their rules would give them in a study's folder."""

import inspect
from importlib import import_module

from crosstest.datasets.settings import Dataset
from crosstest.experiments import EXPERIMENTS
from crosstest.experiments.backprompting.views import trajectories_file
from crosstest.experiments.counterfeits.views import judgements_file, sets_file
from crosstest.experiments.mutation.views import strengths_file
from crosstest.experiments.questions.views import dialogues_file
from crosstest.generation.spending import Account
from crosstest.plan import targets
from crosstest.records.cases import Call, CallTest, encoded
from crosstest.records.claims import CLAIMS
from crosstest.records.views import write_view
from crosstest.report import tables as own
from crosstest.results.folder import Folder


def call(name, folder, **given):
    """`name` is a module of the package and a function in it. It gets those of the arguments that it takes."""
    module, _, function = name.partition(":")
    stage = getattr(import_module(f"crosstest.{module}"), function or module.rpartition(".")[2])
    given = {
        "store": folder.store,
        "tested": True,
        "tests_from": [],
        "judged": [],
        "every_input": False,
        "given": None,
        "account": Account(model=given.get("model", "")),
    } | given
    return stage(**{key: given[key] for key in inspect.signature(stage).parameters})


def on_pair(name, folder, dataset, model="m", **given):
    paths = {view: getattr(folder, view)(dataset) for view in ("source", "image", "checked", "tasks")}
    views = ("replies", "programs", "suites", "matrices", "samples")
    paths |= {view: getattr(folder, view)(dataset, model) for view in views}
    paths["usage"] = folder.usage(dataset, model, name.rpartition(".")[2].partition(":")[0])
    paths["trajectories"] = trajectories_file(folder, dataset, model)
    paths["judgements"] = judgements_file(folder, dataset, model)
    paths["sets"] = sets_file(folder, dataset, model)
    return call(name, folder, **paths | {"dataset": dataset, "model": model} | given)


def scoring(name, folder, pairs=(), selection=None, judging=(), points=None, settings=None):
    (experiment,) = (each for each in EXPERIMENTS if each.name == name)
    views = {
        "matrices": Folder.matrices,
        "replies": Folder.replies,
        "trajectories": trajectories_file,
        "sets": sets_file,
        "dialogues": dialogues_file,
        "strengths": strengths_file,
    }
    call(
        f"experiments.{name}.{experiment.rule}",
        folder,
        **{key: {pair: view(folder, *pair) for pair in pairs} for key, view in views.items()},
        judgements={pair: judgements_file(folder, *pair) for pair in judging},
        tasks={dataset: folder.tasks(dataset) for dataset, _ in pairs},
        tables={table.name: folder.table(table.name) for table in experiment.tables},
        claims=folder.claims(name),
        selection=selection,
        own_scores=folder.own_scores,
        baseline=pairs[0][1] if pairs else None,
        points=points or {},
        settings=settings,
    )
    return [table.name for table in experiment.tables]


def load_tasks(folder, dataset, settings):
    on_pair("pipeline.load_tasks", folder, dataset, settings=settings)


def prepare_image(folder, dataset, execution, **settings):
    on_pair("pipeline.prepare_image", folder, dataset, settings=Dataset(**settings), execution=execution)


def check_references(folder, dataset, settings, execution, sampled_by):
    replies = [folder.replies(dataset, model) for model in sampled_by]
    on_pair("pipeline.check_references", folder, dataset, settings=settings, execution=execution, replies=replies)


def add_examples(folder, dataset, examples, execution):
    on_pair("pipeline.add_examples", folder, dataset, examples=examples, execution=execution)


def import_samples(folder, dataset, model, settings, seed, datasets):
    sources = {name: folder.source(name) for name in datasets}
    on_pair(
        "pipeline.import_samples", folder, dataset, model, settings=settings, seed=seed, sources=sources, datasets={}
    )


def sample(**given):
    on_pair("pipeline.sample", **given)


def missing_samples(**given):
    return on_pair("pipeline.sample:missing_samples", **given)


def extract(folder, dataset, model):
    on_pair("pipeline.extract", folder, dataset, model)


def execute(folder, dataset, model, shard, shards, execution):
    part = {"matrices": folder.shard(dataset, model, shard, shards), "shard": shard, "shards": shards}
    on_pair("pipeline.execute", folder, dataset, model, execution=execution, **part)


def export_samples(folder, dataset, model):
    on_pair("pipeline.export_samples", folder, dataset, model)


def backprompt(**given):
    on_pair("experiments.backprompting.backprompt", **given)


def missing_rounds(**given):
    return on_pair("experiments.backprompting.backprompt:missing_rounds", **given)


def mine(folder, dataset, model, counterfeits, execution, seed):
    settings = {"counterfeits": counterfeits, "execution": execution, "seed": seed}
    on_pair("experiments.counterfeits.mine", folder, dataset, model, **settings)


def judge(folder, dataset, model, generators, *settings, function="judge"):
    names = ("settings", "sampling", "prompts", "counterfeits", "execution", "seed")
    sets = {(dataset, generator): sets_file(folder, dataset, generator) for generator in generators}
    given = dict(zip(names, settings, strict=True), sets=sets)
    return on_pair(f"experiments.counterfeits.judge:{function}", folder, dataset, model, **given)


def missing_judgements(*arguments):
    return judge(*arguments, function="missing_judgements")


def score(folder, pairs, selection, points=None):
    for dataset, _ in pairs:
        if not folder.tasks(dataset).exists():
            write_view(folder.tasks(dataset), [])
    return scoring("selection", folder, pairs, selection, points=points)


def diagnose(folder, pairs, selection):
    return scoring("diagnostics", folder, pairs, selection)


def simulate(folder):
    return scoring("theory", folder)


def score_rounds(folder, pairs, selection):
    return scoring("backprompting", folder, pairs, selection)


def score_counterfeits(folder, pairs, judging, selection):
    return scoring("counterfeits", folder, pairs, selection, judging)


def join_claims(folder, experiments):
    claims = [folder.claims(name) for name in experiments]
    call("pipeline.join_claims", folder, claims=claims, tables={CLAIMS.name: folder.table(CLAIMS.name)})
    return [CLAIMS.name]


def write_report(folder, study, tables):
    """The figures are drawn straight into their place."""
    own_tables = [table.name for table in own.TABLES]
    call(
        "report.page:write_report",
        folder,
        views=[*targets.views(study, folder), *targets.for_the_report(study, folder)],
        tables={name: folder.table(name) for name in tables},
        claims=[folder.claims(name) for name in targets.claiming(study) if CLAIMS.name in tables],
        own_tables={name: folder.table(name) for name in own_tables},
        typeset=folder.root / "tables",
        drawn=folder.figures,
        page=folder.report,
        study=study,
    )


def calls(*pairs, **fields):
    """A hidden test that lists its calls, each as its arguments and its result."""
    cases = [Call(encoded(arguments), None if result is ... else encoded(result)) for arguments, result in pairs]
    return CallTest(cases=cases, count=len(cases), first_failure=False, **fields)
