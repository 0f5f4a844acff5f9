"""A run removes or replaces only what crosstest wrote."""

import shutil
import zipfile

import pytest
from lab import ROOT, TASKS, write_rows

from crosstest.archive.load import load
from crosstest.archive.write import write_archive
from crosstest.errors import InputError
from crosstest.plan.launch import freeze
from crosstest.plan.ownership import check_folder, written_in
from crosstest.reading import exports
from crosstest.reading.opening import read_study
from crosstest.report.tables import TABLES
from crosstest.results.folder import Folder
from crosstest.results.written import Written
from crosstest.store import Shelf
from crosstest.study.file import build_study


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path / "out")
    with Shelf(folder.store, "replies/m") as shelf:
        shelf.put("key", "paid for")
    return folder


def start(folder, models="a", **settings):
    tasks = write_rows(folder.root.parent / "tasks.jsonl", TASKS)
    entries = {name: {"engine": "openai", "model": name, "url": "http://127.0.0.1:9/v1"} for name in models}
    settings |= {"name": "s", "datasets": {"d": {"path": str(tasks)}}, "models": entries}
    study = build_study(settings, [], folder.root, "test")
    check_folder(study, folder, TABLES)
    freeze(study, folder, TABLES)


def put(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    "name",
    ["report.html", "study.json", "tables/usage.csv", "samples/d/a.jsonl", "work/x", "logs/progress/x", "store/x.csv"],
)
def test_a_store_does_not_make_a_folder_ours(folder, name):
    put(folder.root / name)
    with pytest.raises(InputError, match="not made by crosstest"):
        start(folder)
    assert (folder.root / name).read_text() == "mine"


def test_a_copied_store_and_the_users_files_can_share_a_folder(folder):
    mine = [put(folder.root / name) for name in ("figures/fig1.pdf", "tables/mine.csv", "logs/slurm-1.out")]
    start(folder)
    Written(folder).remove(mine)
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert Shelf(folder.store, "replies/m").get("key") == ["paid for"]


def test_a_new_output_does_not_replace_the_users_file(folder):
    start(folder)
    put(folder.samples("d", "b"))
    with pytest.raises(InputError, match=r"b\.jsonl was not made by crosstest"):
        start(folder, "ab")


def test_an_edited_result_is_kept_and_an_unedited_one_is_not(folder):
    start(folder, "ab")
    for path in (folder.samples("d", "b"), folder.latex("selection"), folder.report):
        put(path, "written")
    Written(folder).record_checksums()
    put(folder.latex("selection"))
    start(folder)
    assert [path.read_text() for path in (folder.root / "kept").rglob("*.*")] == ["mine"]
    assert not folder.samples("d", "b").exists()


@pytest.mark.parametrize("store", ["store/shared", "store/replies", "store/../store/a/b", "work/s", "logs/failures"])
def test_a_shared_store_where_runs_clear_is_refused(folder, store):
    start(folder)
    with pytest.raises(InputError, match="outside the results"):
        start(folder, store=store)
    with pytest.raises(InputError, match="outside the results"):
        start(Folder(folder.root.with_name("other")), store=str(folder.root / store))
    assert Shelf(folder.store, "replies/m").get("key") == ["paid for"]


def test_the_users_file_in_a_store_stops_its_move(folder):
    start(folder)
    put(folder.store / ".notes")
    with pytest.raises(InputError, match="notes was not made by crosstest"):
        start(folder, store="../common-store")


@pytest.mark.parametrize("archive", sorted((ROOT / "tests" / "fixtures").glob("*.zip")), ids=lambda path: path.name)
def test_a_folder_of_an_earlier_release_is_ours_but_for_the_users_figure(tmp_path, archive):
    shutil.unpack_archive(archive, tmp_path)
    folder = Folder(tmp_path)
    put(folder.report, '<a href="figures/selectors.pdf">PDF</a>')
    ours, mine = put(folder.figures / "selectors.pdf"), put(folder.figures / "fig1.pdf")
    check_folder(read_study(folder), folder, TABLES)
    written_in(folder, TABLES).remove([ours, mine])
    assert list(folder.figures.iterdir()) == [mine]


@pytest.mark.parametrize("write", [exports.parquet, exports.livecodebench])
def test_an_export_replaces_only_an_export(tmp_path, write):
    results = load(max((ROOT / "tests" / "fixtures").glob("*.zip")))
    paths = list(write(results, tmp_path))
    assert list(write(results, tmp_path)) == paths
    put(paths[-1], '["mine"]')
    with pytest.raises(InputError, match="not made by crosstest"):
        list(write(results, tmp_path))
    assert paths[-1].read_text() == '["mine"]'


def test_an_archive_does_not_replace_another_zip_file(folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "paper.zip", "w") as paper:
        paper.writestr("paper.tex", "mine")
    with pytest.raises(InputError, match="is no archive"):
        write_archive(folder, tmp_path / "paper.zip")
