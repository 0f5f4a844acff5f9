"""What a run's jobs would ask a cluster for, as `--dry-run` shows it."""

from collections.abc import Iterable, Iterator

from crosstest.plan.estimates import Estimate
from crosstest.plan.resources import JobSize, Site, Workload
from crosstest.study.whole import Study

_HEADINGS = ("job", "partition", "GPUs", "cores", "memory", "time")


def resource_table(study: Study, site: Site, estimates: Iterable[Estimate]) -> Iterator[str]:
    """A row for each job that has requests to make, and one for each kind of the others."""
    rows: list[tuple[str, ...]] = [_HEADINGS]
    for each in estimates:
        if each.requests:
            model, work = study.models[each.model], Workload.PLAIN if each.stage == "sampling" else Workload.CELLS
            replicas = f", each of {model.replicas} replicas" if model.replicas > 1 else ""
            rows.append(_row(f"{each.stage} {each.model} on {each.dataset}{replicas}", site.size(study, work, model)))
    others = {"running programs": Workload.CELLS, "drawing figures": Workload.DRAWING, "any other": Workload.PLAIN}
    rows += [_row(name, site.size(study, work)) for name, work in others.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _row(name: str, size: JobSize) -> tuple[str, ...]:
    gpus = f"{size.gpu or 0} {size.gpu_model or ''}".strip()
    time = f"{size.runtime // 60}:{size.runtime % 60:02}:00"
    return name, size.slurm_partition or "(default)", gpus, str(size.threads), f"{size.mem_mb:,} MB", time
