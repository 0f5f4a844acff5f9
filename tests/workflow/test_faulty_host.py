"""A model whose real replies are all right scores 100, whatever its host does and whenever the run is killed."""

import os
import random
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from host_faults import FAULTS
from lab import OPERATORS, ROOT, Lab, rules_in
from standin import StandIn


class Host:
    """Each sample first meets up to two faults. While `failing`, one sample meets nothing else."""

    def __init__(self, seed):
        self.seed, self.failing, self.doomed, self.victim = seed, True, None, None
        self.tries, self.answered = Counter(), []

    def __call__(self, asked):
        name = next(name for name in OPERATORS if f"{name}(" in asked.prompt)
        right = f"```python\ndef {name}(a, b):\n    return a {OPERATORS[name]} b\n```"
        self.tries[asked.seed] += 1
        self.doomed = self.doomed or asked.seed
        if self.victim and len(self.answered) == 1 + self.seed % 8:
            os.killpg(self.victim.pid, signal.SIGKILL)
            self.victim = None
        if self.failing and asked.seed == self.doomed:
            return FAULTS["unknown finish reason"](right)
        chance = random.Random(f"{self.seed} {asked.seed} {self.tries[asked.seed]}")
        if self.tries[asked.seed] <= 2 and chance.random() < 0.7:
            return chance.choice(list(FAULTS.values()))(right)
        self.answered.append(asked.seed)
        return right


def pass_at_1(lab):
    table = pd.read_csv(lab.out / "tables" / "pass_at_k.csv")
    return set(table[table["k"] == 1]["pass_at_k"] * 100)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("CROSSTEST_TEST_STORMS", 1))))
def test_faults_kills_and_reruns_end_at_100(tmp_path, seed):
    host = Host(seed)
    with StandIn(host) as server:
        lab = Lab.create(tmp_path, server.settings(), sampling={"programs": 4, "suites": 0, "max_tokens": 100})
        host.victim = killed = lab.start()
        assert killed.wait() == -signal.SIGKILL
        assert "gave no reply to 1 of its requests" in lab.run().stderr
        assert pass_at_1(lab) == {100}
        assert pd.read_csv(lab.out / "tables" / "usage.csv")["missing"].sum() == 1

        # Every output exists now, and even plain Snakemake must ask again.
        host.failing, host.answered = False, []
        snakemake = [Path(sys.executable).with_name("snakemake"), "-s", ROOT / "Snakefile", "--cores", "2"]
        subprocess.run([*snakemake, "--config", "study=study.yaml", f"out={lab.out}"], cwd=lab.root, check=True)
        assert host.answered == [host.doomed]
        assert pass_at_1(lab) == {100}
        assert pd.read_csv(lab.out / "tables" / "usage.csv")["missing"].sum() == 0
        assert not rules_in(lab.run("--dry-run").stdout)
