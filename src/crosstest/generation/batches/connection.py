"""A connection whose requests go in batches. Their results are read, retried and refused as any others are."""

from typing import Any

from crosstest.generation.batches.api import BatchApi
from crosstest.generation.batches.queue import BatchJob, BatchQueue
from crosstest.generation.budget import Meter
from crosstest.generation.connection import Connection
from crosstest.generation.models import Model
from crosstest.generation.refusals import meaning
from crosstest.generation.responses import Response, message_in
from crosstest.system.files import digest


class BatchConnection(Connection):
    def __init__(self, settings: Model, key: str, job: BatchJob) -> None:
        super().__init__(settings, key=key)
        self._mark = job.mark
        api = BatchApi(self._name, self._request, self._explain, self._tidy)
        self._queue = BatchQueue(api, "/v1/chat/completions" if settings.chat else "/v1/completions", job)

    async def close(self) -> None:
        try:
            await self._queue.close()
        finally:
            await super().close()

    async def _exchange(self, body: dict[str, Any], meter: Meter) -> Response:
        # The id is the same in every run, whichever name the host has for the limit.
        limit = body.get("max_tokens") or body["max_completion_tokens"]
        response = await self._queue.ask(digest(self._mark, meter.key, limit, "logprobs" in body)[:40], body, meter)
        self._retrier.reached = True
        return response

    def _request(self, method: str, path: str, **options: Any) -> Any:
        url = f"{str(self._settings.url).rstrip('/')}/{path}"
        return self._http.request(method, url, headers=self._headers, proxy=self._proxy, **options)

    def _explain(self, response: Response) -> Exception:
        return meaning(response, self._tidy(message_in(response)), self._name, self._settings, {})
