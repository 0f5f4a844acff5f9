import pytest
from stages import prepare_image

from crosstest.errors import InputError
from crosstest.records.tasks import Task
from crosstest.records.views import write_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution
from crosstest.syntax.imports import library_imports

PLAIN = Task(task_id="plain", prompt="Write f.", entry_point="f", test="assert f()")


def prepare(tmp_path, fields, **settings):
    folder = Folder(tmp_path)
    write_view(folder.source("mine"), [PLAIN, PLAIN.model_copy(update={"task_id": "odd", **fields})])
    prepare_image(folder, "mine", Execution(), **settings)
    return folder.image("mine")


@pytest.mark.parametrize(
    ("text", "modules"),
    [
        ("Start from:\n```python\nimport pandas as pd, os\nfrom bs4.element import Tag\n```", ["pandas", "bs4"]),
        ('def f():\n    """\n    >>> import yaml  # for the example\n    """', ["yaml"]),
        ("from sklearn.svm import (\n    SVC,\n)", ["sklearn"]),
        ("try:\n    import ujson\n\nexcept ImportError:\n    import simplejson\nimport toml", ["toml"]),
        ("if TYPE_CHECKING:\n    import pandas", []),
        ("import the data from a file\nDo not `import pandas`.", []),
        ("import java.util.Scanner;\nfrom . import sibling\nfrom solution import f", []),
    ],
)
def test_the_libraries_that_a_text_imports(text, modules):
    assert [each.module for each in library_imports(text)] == modules


@pytest.mark.parametrize("field", ["prompt", "preamble", "test"])
def test_a_task_that_imports_what_the_image_lacks_is_refused(tmp_path, field):
    with pytest.raises(InputError, match=r"lacks pandas, sklearn, which 1 task would import \(odd first\)") as raised:
        prepare(tmp_path, {field: "import numpy\nimport pandas as pd\nfrom sklearn import svm"})
    assert 'packages: ["pandas", "scikit-learn"]' in str(raised.value)


@pytest.mark.parametrize(
    ("fields", "settings"),
    [
        ({"prompt": "import numpy, json, sortedcontainers"}, {}),
        ({"prompt": "Use it so:\nfrom shapes import f"}, {}),
        ({"prompt": "import shapes", "preamble": "open('shapes.py', 'w').close()"}, {}),
        ({"prompt": "import pandas", "left_out": "It needs pandas."}, {}),
        ({"prompt": "import pandas"}, {"tasks": ["plain"]}),
        ({"prompt": "import pandas"}, {"limit": 1}),
    ],
)
def test_imports_that_can_fail_no_program_are_let_through(tmp_path, fields, settings):
    assert prepare(tmp_path, fields, **settings).exists()
