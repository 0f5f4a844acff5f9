"""What all parts of a study file have in common."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

# A path to a user's file, or this prefix and the name of a public file that crosstest knows how to get.
HUB = "hf://"  # starts the address of a data set on the Hugging Face hub
PUBLIC = "public:"

Count = Annotated[int, Field(gt=0, strict=True)]
CountOrZero = Annotated[int, Field(ge=0, strict=True)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )
