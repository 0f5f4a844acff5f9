import grimp
import pytest

from crosstest.plan.code_files import code_files
from crosstest.system.files import PACKAGE, WORKFLOW, visible_files

SCRIPTS = sorted((WORKFLOW / "scripts").glob("*.py"))


def used_by(script):
    return code_files(WORKFLOW / "scripts" / f"{script}.py")


def test_every_import_that_a_parser_finds_is_followed():
    graph = grimp.build_graph("crosstest", exclude_type_checking_imports=True, cache_dir=None)

    def file_of(module):
        place = PACKAGE.joinpath(*module.split(".")[1:])
        return place / "__init__.py" if place.is_dir() else place.with_suffix(".py")

    for module in graph.modules:
        imported = {file_of(other) for other in graph.find_modules_directly_imported_by(module)}
        assert imported <= code_files(file_of(module)), module


def test_every_data_file_and_lock_belongs_to_some_rule():
    data = {path for path in visible_files(PACKAGE) if path.suffix != ".py" and path.name != "py.typed"}
    assert data | set(WORKFLOW.glob("envs/*/*")) <= set().union(*map(code_files, SCRIPTS))


@pytest.mark.parametrize(
    ("script", "file"),
    [
        ("import_samples", PACKAGE / "pipeline/load_tasks.py"),
        ("load_tasks", PACKAGE / "datasets/leetcode.py"),  # imported by its name in a table
        ("load_tasks", PACKAGE / "datasets/starter.toml"),
        ("sample", PACKAGE / "generation/templates/program.jinja"),
        ("execute", PACKAGE / "harness/supervisor.py"),  # mounted in the container
        ("execute", PACKAGE / "sandbox/containers/entry.py"),  # read as text
        ("execute", WORKFLOW / "envs/images/base.lock"),
        ("add_examples", PACKAGE / "pipeline/add_examples/inside/quantum.py"),
        ("report", PACKAGE / "report/templates/page.css"),
        ("report", PACKAGE / "experiments/theory/figures.py"),
    ],
)
def test_a_rule_tracks_what_it_uses(script, file):
    assert file in used_by(script)


@pytest.mark.parametrize(
    ("file", "spared"),
    [
        ("display/style.py", ["execute", "sample", "backprompt", "judge", "mine", "score"]),
        ("harness/supervisor.py", ["load_tasks", "sample", "extract", "score"]),
        ("generation/templates/program.jinja", ["check_references", "execute", "extract"]),
        ("analysis/selectors.py", ["sample", "execute"]),
    ],
)
def test_an_edit_spares_the_rules_that_do_not_use_it(file, spared):
    assert (PACKAGE / file).exists()
    assert [script for script in spared if PACKAGE / file in used_by(script)] == []
