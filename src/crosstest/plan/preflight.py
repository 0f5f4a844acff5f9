"""Finding a user's mistakes before any work is done."""

import sys

from crosstest.datasets.benchmarks import BENCHMARKS
from crosstest.datasets.settings import Dataset
from crosstest.errors import InputError
from crosstest.records.section import HUB, PUBLIC
from crosstest.study.whole import Study
from crosstest.system.bad_rows import BadRows


def check_inputs(study: Study, origin: str, *, download: bool) -> None:
    """Read the user's prompts, tasks and samples as the stages will. Without `download`, skip what may need one."""
    if study.selection.own:
        from crosstest.results.selectors import selectors_of

        selectors_of(study.selection)
    for preflight, settings in study.parts("preflight"):
        preflight.check(study, settings)
    for place, prompts in {"": study.prompts, **{f"models.{n}.": m.prompts for n, m in study.models.items()}}.items():
        if not prompts:
            continue
        from crosstest.generation.prompts import check_prompts

        try:
            check_prompts(prompts)
        except InputError as error:
            raise InputError(f"{origin}: {place}{error}") from None

    if not study.user_files:
        return
    from crosstest.datasets.tasks import read_tasks
    from crosstest.pipeline.import_samples import check_samples
    from crosstest.pipeline.load_tasks import named_tasks

    imported = {
        name: model
        for name, model in study.models.items()
        if any(source and not source.startswith(PUBLIC) for source in (model.samples, model.tests))
    }
    sampled = {dataset for model in imported for dataset in study.datasets_of(model)}
    tasks = {}
    with BadRows() as bad:
        for name, dataset in study.datasets.items():
            own = bool(dataset.path and not dataset.path.startswith(PUBLIC))
            if (own or name in sampled) and (download or _is_at_hand(dataset)):
                with bad.noting():
                    found = read_tasks(dataset, own and study.scored)
                    named_tasks(found, name, dataset)
                    tasks[name] = found
            elif own or name in sampled:
                print(f"{name}: It is not downloaded yet, so tasks and ids are not checked.", file=sys.stderr)
        for name, model in imported.items():
            used = study.datasets_of(name)
            known = {dataset: tasks[dataset] for dataset in used} if tasks.keys() >= set(used) else {}
            earlier = bad.count
            # Each file is checked alone first, so that the faults of both are named.
            for other in ("tests", "samples") if model.samples and model.tests else ():
                with bad.noting():
                    check_samples(model.model_copy(update={other: None}), known, study.datasets)
            with bad.noting():
                for note in check_samples(model, known, study.datasets) if bad.count == earlier else ():
                    print(f"{name}: {note}", file=sys.stderr)


def _is_at_hand(dataset: Dataset) -> bool:
    from crosstest.datasets.downloads import is_at_hand
    from crosstest.datasets.hub import fetched

    if dataset.path is None:
        benchmark = BENCHMARKS[dataset.benchmark or ""]
        return benchmark.file.endswith(".toml") or all(map(is_at_hand, (benchmark.file, *benchmark.more)))
    if dataset.path.startswith(HUB):
        return bool(fetched(dataset.path))
    return not dataset.path.startswith(PUBLIC) or is_at_hand(dataset.path.removeprefix(PUBLIC))
