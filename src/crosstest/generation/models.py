"""An entry of the `models` section: the shared keys, with those of every engine."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from crosstest.generation.engines import ENGINES
from crosstest.generation.engines.engine import Engine
from crosstest.generation.settings import SharedKeys

if TYPE_CHECKING:
    EngineName = str
else:
    EngineName = Literal[tuple(ENGINES)]


if TYPE_CHECKING:
    from crosstest.generation.engines import files, openai, results, vllm

    class _AllKeys(files.FilesKeys, results.ResultsKeys, openai.OpenAIKeys, vllm.VllmKeys, SharedKeys):
        """The engines' keys that typed code outside their own modules reads."""

else:

    class _AllKeys(*reversed([engine.keys for engine in ENGINES.values() if engine.keys]), SharedKeys):
        pass


class Model(_AllKeys):
    """A model, or files of its samples."""

    engine: EngineName
    """How the model is reached."""

    @property
    def declaration(self) -> Engine:
        return ENGINES[self.engine]

    @property
    def imported(self) -> bool:
        """Whether it has only samples, and cannot be asked."""
        return self.samples is not None or self.path is not None

    @property
    def served(self) -> bool:
        """Whether crosstest starts a server for it."""
        return self.declaration.launch is not None

    @property
    def local_folder(self) -> Path | None:
        path = Path(str(self.model))
        return path if self.served and path.is_absolute() else None

    @model_validator(mode="after")
    def _suits_its_engine(self) -> Self:
        for key in self.declaration.required:
            if getattr(self, key) is None:
                raise ValueError(f"the {self.engine} engine needs `{key}`. Add that key.")
        for other in ENGINES.values():
            own = other.keys.model_fields if other.keys and other is not self.declaration else ()
            for key in (*own, *(key for key in self.declaration.refused if key not in other.refused)):
                if getattr(self, key):
                    raise ValueError(f"`{key}` is for the {other.name} engine. Remove it, or change `engine`.")
        if self.tests and self.tests_from:
            raise ValueError("has both `tests` and `tests_from`. Keep one.")
        if self.batch and self.replicas > 1:
            raise ValueError("with `batch`, one job sends every request at once. Remove `replicas`.")
        if self.system is not None and not self.chat:
            raise ValueError("a base model takes no `system` message. Remove it, or replace the `*_base` prompts.")
        return self
