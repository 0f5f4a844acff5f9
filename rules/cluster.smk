# Snakemake's SLURM plugin submits the jobs. Its own status checks can wait for ever, so plan/slurm.py replaces them.
if PLAN.site.cluster and workflow.is_main_process:
    import runpy

    with mistakes_reported():
        runpy.run_path(f"{WORKFLOW}/scripts/watch_slurm.py")["install"](PLAN)
