"""A search for a class's name finds one class."""

import ast
from collections import defaultdict

from lab import ROOT


def test_no_two_modules_define_a_class_of_one_name():
    modules = defaultdict(set)
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ClassDef):
                modules[node.name].add(str(path.relative_to(ROOT)))
    assert {name: paths for name, paths in modules.items() if len(paths) > 1} == {}
