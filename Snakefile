# One study, from tasks to report:  snakemake --cores all [--configfile STUDY.yaml] [--config out=DIR]
# Jobs run inside the study's folder, so it can be moved. src/crosstest/results/folder.py explains each path in it.
from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/cluster.smk"


workdir: PLAN.root


wildcard_constraints:
    dataset=one_of(STUDY.datasets),
    model=one_of(STUDY.models),
    shard=r"\d+",


rule all:
    input:
        [*RESULTS, figures, FOLDER.finished] if STUDY.scored else STUDY.last_file(FOLDER),
        lambda w: FOLDER.latex_files(checkpoints.report.get().output.typeset) if STUDY.scored else [],


include: "rules/datasets.smk"
include: "rules/replicas.smk"
include: "rules/generate.smk"
include: "rules/execute.smk"
include: "rules/fuzzing.smk"
include: "rules/selection.smk"
include: "rules/questions.smk"
include: "rules/diagnostics.smk"
include: "rules/mutation.smk"
include: "rules/theory.smk"
include: "rules/backprompting.smk"
include: "rules/counterfeits.smk"
include: "rules/pick.smk"
include: "rules/report.smk"


onstart:
    with mistakes_reported():
        PLAN.start(OWN_TABLES)


onsuccess:
    PLAN.end()


onerror:
    PLAN.end()
    for failure in failures(FOLDER):
        print(failure.message, file=sys.stderr)
