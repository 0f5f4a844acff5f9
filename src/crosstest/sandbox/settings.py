"""The `execution` section."""

from typing import Annotated, Literal

from pydantic import Field

from crosstest.records.section import Count, Section


class Execution(Section):
    """How cells are run."""

    time_limit: Annotated[float, Field(gt=0)] | Literal["auto"] = "auto"
    """CPU seconds a cell. `auto` is ten times the reference's time, rounded up to a power of two, from 1 to 256."""
    memory_mb: Count = 4096
    """Memory for a cell."""
    give_up_after: Count | None = 5
    """Skip a program's remaining generated cases after this many timeouts. `null` runs them all, and also the inputs
    of HumanEval+ and MBPP+ that follow a program's first failure."""
    isolation: Literal["auto", "case"] = "auto"
    """`case` starts a process for every cell; `auto` gives the same verdicts faster."""
    sandbox: Literal["apptainer", "bubblewrap", "landlock", "none"] | None = None
    """By default the first of these three that works on the machine. `none` isolates nothing."""
    image_format: Literal["folder", "sif"] = "folder"
    """A SIF file suits shared file systems, but needs Apptainer and FUSE."""
    shards: Count | None = None
    """Execution jobs for each dataset and model. By default 1, or 8 on a cluster."""
