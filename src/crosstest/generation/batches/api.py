"""The calls of the batch API, and the rows of its files."""

import asyncio
import io
import json
from collections.abc import Awaitable, Callable
from typing import IO, Any, TypeVar

import aiohttp

from crosstest.errors import InputError, JobError
from crosstest.generation import retries
from crosstest.generation.refusals import TryAgain
from crosstest.generation.responses import Response, message_in

T = TypeVar("T")


class NotFound(InputError):
    pass


class BatchApi:
    """`explain` gives the exception for a failed call, and `tidy` takes the API key out of the host's words."""

    def __init__(
        self,
        name: str,
        send: Callable[..., Any],
        explain: Callable[[Response], Exception],
        tidy: Callable[[str], str],
    ) -> None:
        self.name, self.tidy = name, tidy
        self._send, self._explain = send, explain
        self._reached = False

    async def upload(self, content: bytes) -> str:
        async def attempt() -> Any:
            form = aiohttp.FormData({"purpose": "batch"})
            form.add_field("file", io.BytesIO(content), filename="requests.jsonl", content_type="application/jsonl")
            return await self._call("POST", "files", data=form)

        return str((await self._patiently(attempt))["id"])

    async def create(self, file_id: str, endpoint: str, *, may_exist: bool) -> str:
        """The id of the file's batch. A call whose answer was lost may have made it, and a second is billed too."""

        async def attempt() -> Any:
            nonlocal may_exist
            if may_exist and (found := await self._find(file_id)):
                return found
            may_exist = True
            order = {"input_file_id": file_id, "endpoint": endpoint, "completion_window": "24h"}
            return await self._call("POST", "batches", json=order)

        return str((await self._patiently(attempt))["id"])

    async def state(self, batch_id: str) -> dict[str, Any]:
        return dict(await self._patiently(lambda: self._call("GET", f"batches/{batch_id}")))

    async def download(self, file_id: str, target: IO[bytes]) -> None:
        start = target.tell()

        async def attempt() -> None:
            target.seek(start)
            target.truncate()
            await self._call("GET", f"files/{file_id}/content", target)

        await self._patiently(attempt)
        target.write(b"\n")

    async def _find(self, file_id: str) -> Any:
        query = {"limit": "100"}
        while True:
            page = await self._call("GET", "batches", params=query)
            found = next((batch for batch in page["data"] if batch["input_file_id"] == file_id), None)
            if found or not page.get("has_more"):
                return found
            query["after"] = page["data"][-1]["id"]

    async def _call(self, method: str, path: str, target: IO[bytes] | None = None, **options: Any) -> Any:
        try:
            async with self._send(method, path, **options) as answer:
                self._reached = True
                if answer.ok and target:
                    async for line in answer.content.iter_any():
                        target.write(line)
                    return None
                response = Response(answer.status, answer.headers, await answer.text(errors="replace"))
                if answer.ok:
                    return json.loads(response.text)
        except aiohttp.ClientHttpProxyError as error:  # its own text may hold the proxy's password
            raise TryAgain(f"the proxy answered HTTP {error.status}") from None
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise TryAgain(self.tidy(str(error)) or "the connection was lost or timed out") from None
        said = f"/{path} (HTTP {response.status}: {self.tidy(message_in(response))})"
        if response.status in (404, 405):
            raise NotFound(f"{self.name} has no {said}. If it has no batch API, remove `batch: true`.")
        failure = self._explain(response)
        raise failure if isinstance(failure, TryAgain | InputError | JobError) else JobError(f"{self.name}: {said}.")

    async def _patiently(self, attempt: Callable[[], Awaitable[T]]) -> T:
        tries = 0
        while True:
            try:
                return await attempt()
            except TryAgain as problem:
                tries += 1
                if tries >= (retries.TRIES if self._reached else retries.TRIES_IF_NEVER_REACHED):
                    raise JobError(
                        f"{self.name} failed {tries} times in a row: {problem}. "
                        "Batches that it has go on, and the next run finds them."
                    ) from None
                backoff = min(retries.FIRST_WAIT * 2 ** (tries - 1), retries.LONGEST_WAIT)
                await asyncio.sleep(max(backoff, min(problem.wait, retries.PATIENCE)))


def request_line(custom_id: str, endpoint: str, body: dict[str, Any]) -> bytes:
    return json.dumps({"custom_id": custom_id, "method": "POST", "url": endpoint, "body": body}).encode() + b"\n"


def result_in(line: bytes) -> tuple[str, Response | None]:
    """A row's `custom_id`, and what an ordinary request would have got. None if the host never came to the row."""
    try:
        row = json.loads(line)
        custom_id, response, error = str(row["custom_id"]), row.get("response"), row.get("error")
        if response:
            status, body = int(response["status_code"]), response.get("body") or {"error": error}
            return custom_id, None if status == 429 and not _about_credit(body) else Response(
                status, {}, json.dumps(body)
            )
        if error["code"] in ("batch_expired", "batch_cancelled"):
            return custom_id, None
        return custom_id, Response(200, {}, json.dumps({"error": error}))
    except (ValueError, LookupError, TypeError):
        return "", None


def _about_credit(body: object) -> bool:
    return "insufficient_quota" in json.dumps(body)
