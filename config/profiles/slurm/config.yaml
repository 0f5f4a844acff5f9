# A Snakemake profile for SLURM:  crosstest run study.yaml --profile THIS_FOLDER
config:
  cluster: true
  cores: 8                # for a job that runs tests
  # account: my-project
  # partition: cpu        # by default the cluster's own default
  # qos: normal
  # max_minutes: 1440     # what your QOS allows a job, if that is less than the partition does
  # max_memory_mb: 250000
  # For GPU jobs alone. A model's `slurm:` in the study file overrides these.
  # gpu_partition: gpu
  # gpu_account: my-gpu-project
  # gpu_qos: long
  # gpu_model: a100-80gb
  # gpu_constraint: 80gb

executor: slurm
jobs: 100                 # in the queue at once
local-cores: 2            # for downloads and builds on the submit host
retries: 2                # each with twice as much of whatever ran out
keep-going: true
latency-wait: 60
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5  # at first; up to 180 while no job is submitted or ends
slurm-jobname-prefix: crosstest
nolock: true
rerun-incomplete: true
scheduler: greedy
