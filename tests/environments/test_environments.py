import json
import os
import socket
import subprocess
import sys
import tomllib
from dataclasses import replace

import pytest
from stages import prepare_image

from crosstest.environments import built_once
from crosstest.environments.installing import install
from crosstest.environments.locks import check_requirements, read_lock
from crosstest.errors import InputError, JobError
from crosstest.records.tasks import Task
from crosstest.records.views import write_view
from crosstest.results.folder import Folder
from crosstest.sandbox.containers import images
from crosstest.sandbox.containers.launchers import choose_sandbox, launch
from crosstest.sandbox.settings import Execution
from crosstest.system.files import WORKFLOW, cache_folder

BUILDER = """
import pathlib, sys, time
from crosstest.environments import built_once
def build(folder):
    (folder / sys.argv[2]).touch()
    print("building", flush=True)
    sys.stdin.readline()
built_once(pathlib.Path(sys.argv[1]), "a thing", build)
"""


def builder(folder, name):
    return subprocess.Popen(
        [sys.executable, "-c", BUILDER, folder, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )


def contents(folder):
    return [path.name for path in folder.glob("[!.]*")]


def test_concurrent_jobs_build_once(tmp_path):
    first = builder(tmp_path / "thing", "first")
    assert first.stdout.readline() == b"building\n"
    others = [builder(tmp_path / "thing", "other") for _ in range(3)]
    assert [process.communicate(b"\n")[0] for process in (first, *others)] == [b""] * 4
    assert contents(tmp_path / "thing") == ["first"]


def test_a_killed_build_is_started_afresh(tmp_path):
    with builder(tmp_path / "thing", "half") as killed:
        killed.stdout.readline()
        killed.kill()
    assert contents(tmp_path / "thing") == ["half"]
    built_once(tmp_path / "thing", "a thing", lambda folder: (folder / "whole").touch())
    assert contents(tmp_path / "thing") == ["whole"]


def test_no_network_gets_the_remedy_and_leaves_nothing(tmp_path):
    with socket.socket() as closed:  # a proxy that refuses every connection
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        settings = {"CROSSTEST_CACHE": str(tmp_path), "HTTPS_PROXY": proxy, "https_proxy": proxy, "no_proxy": ""}
        code = "from crosstest.sandbox.containers.images import ensure_image; ensure_image('base')"
        done = subprocess.run([sys.executable, "-c", code], env=os.environ | settings, capture_output=True, text=True)
    assert "JobError: Cannot build the base image" in done.stderr
    assert "sees the same CROSSTEST_CACHE" in done.stderr
    assert contents(tmp_path / "images") == []


@pytest.mark.parametrize("spec", sorted(WORKFLOW.glob("envs/*/*.toml")), ids=lambda path: path.stem)
def test_a_lock_matches_its_spec_and_holds_hashes_and_no_address(spec):
    wanted, text = tomllib.loads(spec.read_text()), spec.with_suffix(".lock").read_text()
    assert "://" not in text
    locks = json.loads(text)
    assert [lock["platform"] for lock in locks] == wanted.get("platforms", ["linux-64", "linux-aarch64"])
    for lock in locks:
        own = wanted.get(lock["platform"], {})
        assert lock["requirements"] == wanted.get("pypi", []) + own.get("pypi", [])
        names = {pin.split("/")[1].rsplit("-", 2)[0] for pin in lock["conda"]}
        assert {line.split()[0] for line in wanted.get("conda", []) + own.get("conda", [])} <= names
        assert all({len(sha256) for sha256 in pin.split()[1:]} == {64} for pin in lock["conda"] + lock["pypi"])


@pytest.mark.parametrize(
    "package",
    [
        "--index-url=http://127.0.0.1:9/simple",
        "-r other.txt",
        "-e .",
        "six\n--no-binary :all:",
        "six --hash=sha256:0",
        "six @ file:///tmp/six.whl",
        "six-1.0-py3-none-any.whl",
        "six-1.0.tar.gz",
        "../six",
        "six==${SECRET}",
        "six=1",
        "",
    ],
)
def test_only_names_and_versions_are_requirements(package):
    with pytest.raises(InputError, match="is not a PyPI requirement"):
        images.image_key("base", [package])


def test_requirements_are_put_in_one_form():
    given = ["ruamel.yaml", "pandas >= 2, <3", "requests[socks]==2.*", "ruamel.yaml "]
    assert check_requirements(given) == ["pandas>=2,<3", "requests[socks]==2.*", "ruamel.yaml"]


def test_an_unknown_image_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'qiskit'"):
        images.image_key("quiskit")


def test_keys_build_nothing_and_do_not_depend_on_the_cache(tmp_path, monkeypatch):
    names = ["base", "qiskit", "odex", "bigcodebench"]
    keys = [images.image_key(name) for name in names]
    monkeypatch.setenv("CROSSTEST_CACHE", str(tmp_path))
    assert [images.image_key(name) for name in names] == keys
    assert len(set(keys)) == 4 and contents(tmp_path) == []


@pytest.mark.slow
def test_a_wrong_hash_is_refused(tmp_path, monkeypatch):
    lock = read_lock(images.SPECS / "base.lock")
    with pytest.raises(JobError, match=r"(?i)hash mismatch"):
        install(replace(lock, pypi=["iniconfig==2.0.0 " + "0" * 64]), tmp_path / "pypi")
    monkeypatch.setenv("CROSSTEST_CACHE", str(tmp_path))
    [zlib] = [pin.split()[0] for pin in lock.conda if "/libzlib-" in pin]
    with pytest.raises(JobError, match=r"(?i)hash mismatch"):
        install(replace(lock, conda=[f"{zlib} {'0' * 64}"], pypi=[]), tmp_path / "conda")


@pytest.mark.slow
def test_an_unknown_version_is_the_users_mistake():
    with pytest.raises(InputError, match=r"cannot install six==0\.0\.99\. Check the names"):
        images.image_key("base", ["six==0.0.99"])


@pytest.mark.slow
def test_a_users_packages_get_an_image_that_a_new_cache_repeats(tmp_path, monkeypatch):
    (tmp_path / "a cache").mkdir()
    images.ensure_image("base")
    (tmp_path / "a cache" / "packages").symlink_to(cache_folder() / "packages")
    monkeypatch.setenv("CROSSTEST_CACHE", str(tmp_path / "a cache"))
    packages = ["six", "sortedcontainers==2.3.0"]
    folder = Folder(tmp_path / "study")
    write_view(folder.source("mine"), [Task(task_id="1", prompt="", entry_point="f", test="", packages=packages)])
    prepare_image(folder, "mine", Execution())

    record = json.loads(folder.image("mine").read_text())
    [entry] = record["images"]
    assert record["sandbox"] == choose_sandbox(Execution())
    assert entry["key"] == images.image_key("base", packages[::-1]) != images.image_key("base")
    changed = {pin.split()[0] for pin in set(entry["lock"]["pypi"]) - set(images.image_lock("base").pypi)}
    assert {pin.split("==")[0] for pin in changed} == {"six", "sortedcontainers"}
    assert str(tmp_path) not in folder.image("mine").read_text()

    (tmp_path / "harness").mkdir()
    (tmp_path / "harness" / "__main__.py").write_text(
        "import six, sortedcontainers, subprocess\n"
        "print(sortedcontainers.__version__, subprocess.run(['pytest', '--version'], capture_output=True).returncode)"
    )
    with launch(images.ensure_image("base", packages), Execution(), tmp_path / "harness") as container:
        assert container.communicate()[0] == b"2.3.0 0\n"

    [resolved] = (tmp_path / "a cache" / "locks").glob("*.lock")
    resolved.unlink()
    monkeypatch.setattr(images, "extend", lambda *_: pytest.fail("resolved again"))
    prepare_image(folder, "mine", Execution())
    assert json.loads(folder.image("mine").read_text()) == record
