import gzip
import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from crosstest.datasets import downloads
from crosstest.datasets.downloads import locate, public_files
from crosstest.datasets.origins import PublicFile
from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.errors import InputError, JobError

FILES = public_files()
BODY = b'{"task_id": 1}\n' * 1000
PIN = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(self.server.length or len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def origin(monkeypatch, tmp_path):
    """A server on loopback that is the origin of every public file."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.body, server.length, server.status, server.requests = BODY, None, 200, 0
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    server.files = {"tasks.jsonl": PublicFile(f"{server.url}/t.jsonl", PIN)}
    monkeypatch.setattr(downloads, "public_files", lambda: server.files)
    monkeypatch.setenv("CROSSTEST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("CROSSTEST_DATA", raising=False)
    yield server
    server.shutdown()
    server.server_close()


def test_concurrent_jobs_download_once(origin):
    with ThreadPoolExecutor(4) as threads:
        (path,) = set(threads.map(locate, ["public:tasks.jsonl"] * 4))
    assert (path.read_bytes(), origin.requests) == (BODY, 1)


def test_a_damaged_cache_is_downloaded_again(origin):
    locate("public:tasks.jsonl").write_bytes(BODY[:10])
    assert locate("public:tasks.jsonl").read_bytes() == BODY


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"body": BODY[:100], "length": len(BODY)}, "100 bytes read, 14900 more expected"),
        ({"body": BODY.replace(b"1", b"2")}, "does not match the known hash"),
        ({"status": 404}, "404"),
    ],
)
def test_a_bad_download_leaves_nothing(origin, tmp_path, fault, said):
    vars(origin).update(fault)
    with pytest.raises(JobError, match=said):
        locate("public:tasks.jsonl")
    assert list((tmp_path / "cache/downloads").iterdir()) == []


def test_with_no_network_the_message_says_which_file_to_put_where(origin, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/t.jsonl"
        origin.files["tasks.jsonl"] = PublicFile(url, PIN)
        with pytest.raises(JobError) as caught:
            locate("public:tasks.jsonl")
    for part in (url, str(tmp_path / "cache/downloads/tasks.jsonl"), "CROSSTEST_DATA"):
        assert part in str(caught.value)


def test_the_data_folder_comes_first_and_is_checked(origin, tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSTEST_DATA", str(tmp_path))
    (tmp_path / "tasks.jsonl").write_bytes(BODY)
    assert locate("public:tasks.jsonl") == tmp_path / "tasks.jsonl"
    (tmp_path / "tasks.jsonl").write_bytes(BODY + b"\n")
    with pytest.raises(InputError, match="not the pinned file"):
        locate("public:tasks.jsonl")
    assert origin.requests == 0


def test_an_unknown_name_gets_a_suggestion(origin):
    with pytest.raises(InputError, match=r"Did you mean 'tasks\.jsonl'"):
        locate("public:task.jsonl")


def test_the_hubs_parquet_is_pinned_by_its_fields(data, origin):
    name = "BigCodeBench-Hard-v0.1.4.jsonl"
    origin.files[name] = FILES[name]._replace(url=f"{origin.url}/split.parquet")
    table = pd.DataFrame(map(json.loads, (data / name).read_text().splitlines()))[::-1].assign(q_idx=0)
    table["canonical_solution"] = table["canonical_solution"].str.strip("\n")

    origin.body = table.assign(test=table["test"].str.replace("assertEqual", "assertIs")).to_parquet()
    with pytest.raises(JobError, match="wrong checksum"):
        locate(f"public:{name}")
    origin.body = table.to_parquet()
    assert locate(f"public:{name}").read_bytes() == origin.body


@pytest.mark.parametrize("name", [name for name in FILES if FILES[name].checksum])
def test_each_pin_matches_the_public_file(data, name):
    if "mbpp.json" in name and not (data / name).exists():
        pytest.skip(f"CROSSTEST_DATA has no {name}")
    if FILES[name].fields:
        assert downloads.checksum(data / name, FILES[name].fields) == FILES[name].digest
    else:
        assert hashlib.sha256((data / name).read_bytes()).hexdigest() == FILES[name].checksum


def test_a_file_with_the_hubs_checksum_needs_no_digest(origin):
    origin.files["tasks.jsonl"] = PublicFile(f"{origin.url}/t.jsonl", PIN, ("task_id",), "of another copy")
    assert locate("public:tasks.jsonl").read_bytes() == BODY


def test_livecodebench_fetches_only_the_files_that_its_dates_need(data, origin, monkeypatch):
    origin.body = gzip.decompress((data / "livecodebench_v6_rows.jsonl.gz").read_bytes())
    origin.files |= {
        name: each._replace(url=f"{origin.url}/{name}") for name, each in FILES.items() if "livecode" in name
    }
    for _ in range(2):
        tasks = read_tasks(Dataset(benchmark="livecodebench", after="1 Feb 2025", before="2025-03-01"))
    assert {task.columns["contest_date"][:7] for task in tasks} == {"2025-02"}
    assert origin.requests == 1


class HubHandler(Handler):
    def do_GET(self):
        names = [{"rfilename": name} for name in ("README.md", "data/test-0.jsonl", "data/train-0.jsonl")]
        row = {"task_id": self.path[-12:], "prompt": "Write f(n).", "test": "assert f(1)"}
        body = json.dumps({"id": "a/b", "sha": "a" * 40, "siblings": names} if "/api/" in self.path else row).encode()
        self.send_response(200)
        for name, value in {"Content-Length": len(body), **self.server.marks}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET


def test_the_hubs_files_and_a_proxys_page(origin, tmp_path):
    origin.RequestHandlerClass, origin.marks = HubHandler, {}
    code = (
        "from crosstest.datasets.tasks import *\n"
        "print(*(t.task_id for t in read_tasks(Dataset(path='hf://datasets/a/b/data/test-*'))))\n"
        "print(locate('public:apps-test.jsonl').name)"
    )
    hub = {"HF_ENDPOINT": origin.url, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_TOKEN": "none"}
    run = partial(subprocess.run, [sys.executable, "-c", code], env=os.environ | hub, capture_output=True, text=True)
    assert "Cannot download" in run().stderr
    origin.marks = {"X-Repo-Commit": "a" * 40, "ETag": "b" * 40}
    assert run().stdout.split() == ["test-0.jsonl", "apps-test.jsonl"]
