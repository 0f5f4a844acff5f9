import datetime

import openpyxl
import pytest

from crosstest.datasets.settings import Dataset, day_of
from crosstest.datasets.tasks import read_tasks
from crosstest.errors import InputError
from crosstest.system.rows import read_rows

CODE = 'def f(x):\n    return {"a": x, "b": 1};\n'
QUOTED = '"' + CODE.replace('"', '""') + '"'


@pytest.mark.parametrize(
    "data",
    [
        f"task_id,completion\n7,{QUOTED}\n".encode(),
        f"\ufeffsep=;\r\nTask ID; Completion\r\n 7 ;{QUOTED}\r\n;\r\n".encode(),
        f"My samples,,\n\ntask_id\tcompletion\t\n\n7\t{QUOTED}\t\ntask_id\tcompletion\t\n".encode("utf-16"),
        f"task_id, completion\n7, {QUOTED}\n".encode(),
        f",TASK-ID,COMPLETION\n0,7,{QUOTED}".replace("\n", "\r\n").encode(),
    ],
)
def test_however_a_spreadsheet_saved_it(tmp_path, data):
    (tmp_path / "rows").write_bytes(data)
    assert [row.fields for row in read_rows(tmp_path / "rows")] == [{"task_id": "7", "completion": CODE}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("number,code\n1,x\n", "no row near the top names the columns"),
        ("task_id,a,A\n", ":1: the column `a` appears twice"),
        ("task_id,a\n1,f(x, y)\n", ":2: this row has more cells"),
        ('task_id,a\n1,"x\ny"\n2,"open\n', ":4: this row cannot be read"),
        (f"task_id,a\n1,{'x' * 32767}\n", ":2: .* so it was cut"),
    ],
    ids=range(5),
)
def test_a_fault_is_named(tmp_path, text, message):
    (tmp_path / "rows.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        list(read_rows(tmp_path / "rows.csv"))


def test_tasks_in_a_workbook_equal_those_in_jsonl(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the tasks"])
    sheet = book.create_sheet("Tasks")
    for row in (
        ["Our tasks"],
        [],
        ["Task ID", "Prompt", "Test", "Tests", "Time limit", "Difficulty", "Date"],
        [1.0, "def f():\n    ...\n", "assert f() == 1", None, 1.5, 800, datetime.date(2025, 3, 4)],
        [2, "Echo.", None, '[{"input": "a", "output": "a"}]', None, "hard", datetime.date(2025, 3, 5)],
    ):
        sheet.append(row)
    book.save(tmp_path / "tasks.xlsx")
    (tmp_path / "tasks.jsonl").write_text(
        '{"task_id": 1, "prompt": "def f():\\n    ...\\n", "test": "assert f() == 1", "time_limit": 1.5, '
        '"difficulty": 800, "date": "2025-03-04"}\n'
        '{"task_id": 2, "prompt": "Echo.", "tests": [{"input": "a", "output": "a"}], '
        '"difficulty": "hard", "date": "2025-03-05"}\n'
    )
    sheet, lines = (read_tasks(Dataset(path=str(tmp_path / name))) for name in ("tasks.xlsx", "tasks.jsonl"))
    assert sheet == lines
    assert [(task.kind, task.columns["difficulty"]) for task in sheet] == [("function", 800), ("script", "hard")]


@pytest.mark.parametrize("text", ["2025-03-24", "2025-03-24T18:30:00", "2025/3/24", "24.03.2025", "March 24, 2025"])
def test_a_date_however_it_is_spelt(text):
    assert day_of(text) == "2025-03-24"


@pytest.mark.parametrize("text", ["2025-03-04", "2025/3/4", "2025.03.04", "20250304", "2025-03-04T23:30:00-08:00"])
def test_the_month_follows_a_leading_year(text):
    assert day_of(text) == "2025-03-04"


@pytest.mark.parametrize("text", ["03/04/2025", "March 2025", "2025-03", "2025-13-01", "24 March", "soon", ""])
def test_a_date_in_doubt_is_refused(text):
    with pytest.raises(ValueError, match="Write it as YYYY-MM-DD"):
        day_of(text)
