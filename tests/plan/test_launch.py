import pytest

from crosstest.errors import InputError
from crosstest.generation.batch_notes import BatchNote
from crosstest.generation.spending import Job
from crosstest.plan.launch import refuse_lost_batches
from crosstest.results.folder import Folder
from crosstest.study.whole import Study


def study_of(dataset, model):
    entry = {"engine": "openai", "model": "m", "url": "http://127.0.0.1:9/v1", "batch": True}
    return Study(datasets={dataset: {"path": "d"}}, models={model: entry})


@pytest.mark.parametrize("names", [("d", "renamed"), ("renamed", "m")])
def test_batches_in_flight_hold_their_names_until_they_are_collected(tmp_path, names):
    folder = Folder(tmp_path)
    note = BatchNote(job=Job("sample", "d").file_stem("m"), name="a", rows={}, file_id="f")
    note.save(folder.spending)
    refuse_lost_batches(study_of("d", "m"), folder)
    with pytest.raises(InputError, match="in flight for m on d"):
        refuse_lost_batches(study_of(*names), folder)
    note.model_copy(update={"settled": True}).save(folder.spending)
    refuse_lost_batches(study_of(*names), folder)
