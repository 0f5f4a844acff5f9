"""The gain from worked examples in plain sampling."""

import stages

from crosstest.analysis.settings import Selection
from crosstest.records.tasks import Example


def test_a_dataset_with_examples_is_paired_with_its_twin(study):
    def examples(task_id):
        return {"examples": [Example(call="f(1)", result="1", overlaps_hidden_test=task_id == "a")]}

    def matrices(a, b):
        return [study.matrix("a", ["", ""], a), study.matrix("b", ["", ""], b)]

    rich = study.write(matrices([1, 1], [1, 0]), dataset="rich", task=examples)
    plain = study.write(matrices([0, 0], [0, 0]), dataset="plain")
    stages.score(study.folder, [rich, plain], Selection())
    rows = study.table("examples_sampling", selector="random")
    assert set(rows["dataset"]) == {"rich"}
    assert dict(zip(rows["overlap"], rows["difference"], strict=True)) == {
        "all": 0.75,
        "overlapping": 1,
        "separate": 0.5,
    }
