from dataclasses import replace

import pytest

from crosstest.plan import resources
from crosstest.plan.resources import JobSize, Site, Workload, largest_node
from crosstest.plan.workflow import Plan
from crosstest.study.whole import Study

LISTING = """\
cpu*|64|250000|4:00:00|(null)|(null)
cpu*|32|500000|4:00:00|(null)|(null)
gpu|48|1000000|2-00:30:00|gpu:a100:8(S:0-1)|80gb,ib
gpu|64|200000|2-00:30:00|gpu:t4:1|ib
gpu|96|1000|infinite|(null)|(null)
"""
SITE = Site(cores=8, cluster=True, partition="cpu", gpu_partition="gpu")
A100, T4 = (48, 900000, 2910), (64, 180000, 2910)


class Wildcards(tuple):
    model = "m"


@pytest.mark.parametrize(
    ("partition", "wanted", "expected"),
    [
        (None, {}, (64, 225000, 240)),
        ("gpu", {"gpu": 2}, A100),
        ("gpu", {"gpu": 1}, T4),
        ("gpu", {"gpu": 1, "gpu_model": "a100"}, A100),
        ("gpu", {"gpu": 1, "constraint": "80gb&ib"}, A100),
        ("gpu", {"gpu": 1, "constraint": "80gb|ib"}, T4),
        ("cpu", {"gpu": 1}, None),
        ("other", {}, None),
    ],
)
def test_the_largest_node(partition, wanted, expected):
    assert largest_node(LISTING, JobSize(1, 1, 1, slurm_partition=partition, **wanted)) == expected


@pytest.fixture
def size(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "_nodes", lambda: LISTING)

    def of(work, settings, ran_out, pending, site=SITE):
        count = tmp_path / "sample.pending"
        count.write_text(str(pending))
        study = Study(datasets={"starter": {}}, models={"m": {"engine": "vllm", "model": "x", "gpus": 4, **settings}})
        inputs = ["tasks.jsonl"] if pending is None else ["tasks.jsonl", str(count)]
        plan = Plan(study, tmp_path, site, ran_out={("sample", "m"): ran_out, ("other", "m"): ["time"]})
        return plan.size(work, Wildcards(["m"]), inputs, "sample")

    return of


@pytest.mark.parametrize(
    ("work", "settings", "ran_out", "pending", "expected"),
    [
        (Workload.PLAIN, {}, [], 5, JobSize(10, 136000, 720, 4, "gpu")),
        (Workload.PLAIN, {}, ["memory"], 5, JobSize(10, 272000, 720, 4, "gpu")),
        (Workload.PLAIN, {}, ["time"], 5, JobSize(10, 136000, 1440, 4, "gpu")),
        (
            Workload.PLAIN,
            {"memory_mb": 300000, "minutes": 1000},
            ["time", "memory"] * 2,
            5,
            JobSize(10, 900000, 2910, 4, "gpu"),
        ),
        (Workload.PLAIN, {"partition": "other", "minutes": 9000}, [], 5, JobSize(10, 136000, 9000, 4, "other")),
        (Workload.PLAIN, {}, [], 0, JobSize(1, 8000, 60, None, "cpu")),
        (Workload.CELLS, {}, ["time", "memory"], None, JobSize(8, 73536, 240, None, "cpu")),
    ],
)
def test_what_a_job_asks_for(size, work, settings, ran_out, pending, expected):
    assert size(work, settings, ran_out, pending) == expected


def test_the_profile_caps_every_job_and_sets_gpu_jobs_apart(size):
    site = replace(SITE, max_minutes=50, max_memory_mb=7000, account="a", gpu_account="g", gpu_qos="q", gpu_model="t4")
    own = {"slurm": {"gpu_model": "a100", "constraint": "80gb"}}
    assert size(Workload.PLAIN, own, ["time"], 5, site) == JobSize(10, 7000, 50, 4, "gpu", "g", "q", "80gb", "a100")
    assert size(Workload.PLAIN, own, [], 0, site) == JobSize(1, 7000, 50, None, "cpu", "a")
