"""Finding a user's mistakes before any work is done."""

import sys

from crosstest.errors import InputError
from crosstest.records.section import PUBLIC
from crosstest.study.whole import Study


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

    imported = {
        name: model
        for name, model in study.models.items()
        if any(source and not source.startswith(PUBLIC) for source in (model.samples, model.tests))
    }
    own = {name for name, dataset in study.datasets.items() if dataset.path and not dataset.path.startswith(PUBLIC)}
    sampled = {dataset for model in imported for dataset in study.datasets_of(model)}
    tasks = {
        name: read_tasks(study.datasets[name], name in own and study.scored)
        for name in sorted(own | sampled if download else own)
    }
    for name, model in imported.items():
        if tasks.keys() >= set(study.datasets_of(name)):
            for note in check_samples(
                model, {dataset: tasks[dataset] for dataset in study.datasets_of(name)}, study.datasets
            ):
                print(f"{name}: {note}", file=sys.stderr)
