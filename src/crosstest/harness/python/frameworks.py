"""Running the tests that a case defines. Each function raises the first failure, and returns how many tests passed."""

import builtins
import os
import sys
from collections.abc import Generator
from types import CoroutineType, GeneratorType, ModuleType
from typing import Any

from ..process.channel import Channel
from .failures import NoPass
from .recursion import call_at

globals()["__builtins__"] = dict(vars(builtins))

_UNUSED_PLUGINS = "cacheprovider faulthandler doctest junitxml pastebin stepwise unraisableexception threadexception"
_PYTEST = ["-x", "-s", "-q", "--assert=plain", "--tb=no", "--noconftest", "-c", os.devnull, "--no-header"]
_PYTEST += [f"-pno:{name}" for name in _UNUSED_PLUGINS.split()]


def run_directly(module: ModuleType, names: tuple[str, ...]) -> int:
    passed, classes = 0, []
    test_case = getattr(sys.modules.get("unittest"), "TestCase", ())
    for test in filter(None, map(vars(module).get, names)):
        if not isinstance(test, type):
            _finish(call_at(2, test))
            passed += 1
        elif issubclass(test, test_case):
            classes.append(test)
    return passed + (_run_unittest(classes) if classes else 0)


def _finish(result: object) -> None:
    if isinstance(result, CoroutineType):
        import asyncio

        asyncio.run(result)
    elif isinstance(result, GeneratorType):
        raise NoPass("The test is a generator, so none of it ran")


def _run_unittest(classes: list[Any]) -> int:
    import unittest

    errors: list[BaseException] = []
    passes = []

    class Result(unittest.TestResult):
        def addError(self, test: object, error: Any) -> None:
            errors.append(error[1])
            self.stop()

        addFailure = addExpectedFailure = addError  # type: ignore[assignment]

        def addSubTest(self, test: object, subtest: object, error: Any) -> None:
            if error is not None:
                self.addError(test, error)

        def addSkip(self, test: object, reason: str) -> None:
            self.addError(test, (None, NoPass(f"Skipped, which is not a pass: {reason}")))

        def addSuccess(self, test: object) -> None:
            passes.append(test)

        addUnexpectedSuccess = addSuccess

    suite = unittest.TestSuite(map(unittest.TestLoader().loadTestsFromTestCase, classes))
    expected = suite.countTestCases()
    suite.run(Result())
    if errors:
        raise errors[0]
    if len(passes) < expected:
        raise NoPass("Not all of the tests ran")
    return len(passes)


def run_pytest(module: ModuleType, names: tuple[str, ...], channel: Channel, folder: str) -> int:
    """Only the tests' own time is charged. The module has already run, so pytest is given it in place of a file."""
    channel.pause()
    try:
        import pytest

        errors: list[BaseException] = []
        passes, chosen = [], []

        class Loaded(pytest.Module):
            def _getobj(self) -> ModuleType:
                return module

        class Plugin:
            def pytest_pycollect_makemodule(self, module_path: Any, parent: Any) -> Any:
                return Loaded.from_parent(parent, path=module_path)

            def pytest_collection_modifyitems(self, items: list[Any]) -> None:
                items[:] = [item for item in items if item.nodeid.split("::")[1].partition("[")[0] in names]
                chosen.extend(items)

            def pytest_exception_interact(self, call: Any) -> None:
                errors.append(getattr(call.excinfo, "value", None) or NoPass("A test failed"))

            @pytest.hookimpl(wrapper=True, trylast=True)
            def pytest_runtest_setup(self) -> Generator[None, Any, Any]:
                channel.resume()
                try:
                    return (yield)
                finally:
                    channel.pause()

            pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup

            @pytest.hookimpl(tryfirst=True)
            def pytest_pyfunc_call(self, pyfuncitem: Any) -> bool:
                _finish(
                    pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames})
                )
                return True

            @pytest.hookimpl(wrapper=True, tryfirst=True)
            def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, Any]:
                item._repr_failure_py = item.repr_failure = lambda *_, **__: ""  # slow, and not used
                report = yield
                if call.excinfo is not None:
                    error = call.excinfo.value
                    is_skip = report.skipped and not hasattr(report, "wasxfail")
                    errors.append(NoPass(f"Skipped, which is not a pass: {error}") if is_skip else error)
                elif report.when == "call":
                    passes.append(item)
                return report

        os.makedirs(folder, exist_ok=True)
        os.close(os.open(f"{folder}/test_case.py", os.O_CREAT | os.O_WRONLY))
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        places = [f"--rootdir={folder}", f"--confcutdir={folder}", f"--basetemp={folder}/tmp"]
        arguments = [*_PYTEST, *places, f"{folder}/test_case.py"]
        pytest.main(arguments, plugins=[Plugin()])
    finally:
        channel.resume()
    if errors:
        raise errors[0]
    if len(set(passes)) < len(chosen):
        raise NoPass("Not all of the tests ran")
    return len(chosen)


def warm_up(folder: str) -> None:
    """One session in the supervisor imports all that later ones need, and shows that pytest works."""
    module = ModuleType("test_case")
    exec("def test_nothing(tmp_path, monkeypatch, capsys): pass", vars(module))
    if run_pytest(module, ("test_nothing",), Channel(), folder) != 1:
        raise RuntimeError("pytest does not work in this image")
