"""A stand-in for OpenAI's batch API, written from its specification: files, batches, and the rows of both."""

import json

from aiohttp import web
from standin import Asked, Refusal, StandIn, default_reply, tokens

EXPIRED = object()  # what a reply function gives for a row that the host does not come to in time


class BatchHost(StandIn):
    """A batch ends when it is next looked at, unless the host is `holding`. `billed` has each row that got a reply."""

    def __init__(self, reply=default_reply, most_rows=50_000, most_bytes=200_000_000, most_queued=10**9):
        super().__init__(reply)
        self.files, self.batches, self.billed = {}, {}, []
        self.limits = most_rows, most_bytes, most_queued
        self.holding = False
        self.answers_to_lose = 0  # of calls that make a batch
        self.ending = None  # a status that every batch ends with, before any row is run

    def application(self):
        application = super().application()
        application.router.add_post("/v1/files", self._upload)
        application.router.add_get("/v1/files/{id}/content", self._content)
        application.router.add_post("/v1/batches", self._create)
        application.router.add_get("/v1/batches", self._list)
        application.router.add_get("/v1/batches/{id}", self._retrieve)
        return application

    def rows(self, batch):
        return [json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]

    def _file(self, content):
        self.files[name := f"file-{len(self.files)}"] = content
        return name

    async def _upload(self, request):
        form = await request.post()
        assert form["purpose"] == "batch" and form["file"].filename.endswith(".jsonl")
        with form["file"].file as file:
            return web.json_response({"id": self._file(file.read()), "object": "file", "purpose": "batch"})

    async def _content(self, request):
        return web.Response(body=self.files[request.match_info["id"]])

    async def _create(self, request):
        order = await request.json()
        assert order["completion_window"] == "24h"
        batch = {"id": f"batch_{len(self.batches)}", "object": "batch", "status": "validating", **order}
        rows, (most_rows, most_bytes, most_queued) = self.rows(batch), self.limits
        queued = sum(len(self.rows(each)) for each in self.batches.values() if each["status"] == "validating")
        faults = {
            "duplicate_custom_id": len({row["custom_id"] for row in rows}) < len(rows),
            "invalid_url": any((row["method"], row["url"]) != ("POST", order["endpoint"]) for row in rows),
            "too_large": len(rows) > most_rows or len(self.files[order["input_file_id"]]) > most_bytes,
            "token_limit_exceeded": queued + len(rows) > most_queued,
        }
        if errors := [{"code": code, "message": f"It is {code}."} for code in faults if faults[code]]:
            batch |= {"status": "failed", "errors": {"object": "list", "data": errors}}
        self.batches[batch["id"]] = batch
        if self.answers_to_lose:
            self.answers_to_lose -= 1
            request.transport.abort()
        return web.json_response(batch)

    async def _list(self, request):
        newest = list(reversed(self.batches))
        start = newest.index(request.query["after"]) + 1 if "after" in request.query else 0
        page = [self.batches[name] for name in newest[start : start + 2]]
        return web.json_response({"object": "list", "data": page, "has_more": start + 2 < len(newest)})

    async def _retrieve(self, request):
        if (batch := self.batches.get(request.match_info["id"])) is None:
            return web.json_response({"error": {"message": "No such batch."}}, status=404)
        if batch["status"] == "validating" and not self.holding:
            batch |= {"status": self.ending} if self.ending else self._run(batch)
        return web.json_response(batch)

    def _run(self, batch):
        results = [self._result(row) for row in reversed(self.rows(batch))]  # they come in no fixed order
        ending = {"status": "expired" if any(result["error"] for result in results) else "completed"}
        for field, good in (("output_file_id", True), ("error_file_id", False)):
            part = [each for each in results if ((each["response"] or {}).get("status_code") == 200) == good]
            ending[field] = self._file("".join(json.dumps(each) + "\n" for each in part).encode()) if part else None
        return ending

    def _result(self, row):
        answer = self.reply(asked := Asked(row["body"], {}, row["url"]))
        result = {"id": "batch_req_0", "custom_id": row["custom_id"], "response": None, "error": None}
        if answer is EXPIRED:
            return result | {"error": {"code": "batch_expired", "message": "The window has passed."}}
        if isinstance(answer, Refusal):
            return result | {"response": {"status_code": answer.status, "body": {"error": {"message": answer.message}}}}
        self.billed.append(asked)
        usage = {"prompt_tokens": tokens(asked.prompt), "completion_tokens": tokens(answer)}
        body = {"choices": [{"message": {"content": answer}, "finish_reason": "stop"}], "usage": usage}
        return result | {"response": {"status_code": 200, "request_id": "req_0", "body": body}}
