"""The requests that a judge gets about one program."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from crosstest.experiments.counterfeits.labels import without_docstrings
from crosstest.experiments.counterfeits.records import PredictedCall, Specimen
from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.extraction.programs import standalone
from crosstest.generation.models import Model
from crosstest.generation.prompts import render
from crosstest.generation.questions import language_values, task_request
from crosstest.generation.requests import Request
from crosstest.generation.settings import Sampling
from crosstest.records.tasks import Task

_LONGEST_TEST = 4000  # characters that a prompt shows


class Question(NamedTuple):
    topic: str  # a key of Judgement.answers
    request: Request
    call: PredictedCall | None = None


@dataclass(frozen=True)
class Questioner:
    settings: Model
    sampling: Sampling
    prompts: dict[str, str]
    protocol: Counterfeits
    seed: int

    def about(self, task: Task, specimen: Specimen) -> Iterator[Question]:
        """No prompt holds the label or the generator's name. Every counterfeit of a task gets the same `resample`."""
        protocol = self.protocol
        program = standalone(task, specimen.solution).strip()
        values = {"chat": self.settings.chat, "entry_point": task.entry_point, "script": task.kind == "script"}
        values |= language_values(task)
        described = {**values, "prompt": task.prompt.strip(), "program": program}
        if specimen.label == "counterfeit":
            fresh = task_request(task, "program", self.settings, self.sampling, self.prompts)
            fresh = replace(fresh, purpose="resample", seed=self.seed, temperature=protocol.repair_temperature)
            yield from _repeated(Question("resample", fresh), protocol.repairs)
            tests = {"repair": ""}
            if protocol.repair_with_test and 0 < len(specimen.failing_test or "") <= _LONGEST_TEST:
                tests["repair_with_test"] = specimen.failing_test or ""
            for topic, test in tests.items():
                prompt = render("counterfeit_repair", self.prompts, **described, test=test, request=fresh.prompt)
                yield from _repeated(Question(topic, replace(fresh, prompt=prompt, purpose="repair")), protocol.repairs)
        prompt = render("counterfeit_check", self.prompts, **described)
        yield from _repeated(Question("check", self._request(prompt, "check")), protocol.votes)
        bare = without_docstrings(program).strip()
        for call in specimen.calls:
            prompt = render("counterfeit_predict", self.prompts, **values, program=bare, call=call.call)
            yield from _repeated(Question(call.kind, self._request(prompt, "predict"), call), protocol.predictions)

    def _request(self, prompt: str, purpose: str) -> Request:
        return Request(
            prompt=prompt,
            purpose=purpose,
            seed=self.seed,
            temperature=self.protocol.temperature,
            top_p=self.sampling.top_p,
            max_tokens=self.sampling.max_tokens,
            stop=() if self.settings.chat else ("\n",),
        )


def _repeated(question: Question, times: int) -> Iterator[Question]:
    return (question._replace(request=replace(question.request, index=index)) for index in range(times))
