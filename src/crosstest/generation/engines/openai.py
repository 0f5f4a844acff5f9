"""The `openai` engine: a server that is already running, or a hosted API."""

import os
import re
from urllib.parse import urlsplit

from pydantic import field_validator

from crosstest.errors import InputError
from crosstest.generation.engines.engine import Engine
from crosstest.records.section import Section


class OpenAIKeys(Section):
    """A study is copied into its folder, its report and its archive, so these may hold no secret."""

    url: str | None = None
    """`openai`: the server's base URL."""
    key_variable: str | None = None
    """`openai`: the environment variable that holds the API key."""
    batch: bool = False
    """`openai`: send requests through the host's batch API, at half of `price`. A batch can take a day."""

    @field_validator("url")
    @classmethod
    def _is_a_base_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        # No message repeats the URL, which may hold a password.
        try:
            parts = urlsplit(url)
            well_formed = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            well_formed = False
        if not well_formed or not url.isprintable() or " " in url:
            raise ValueError("this is not a URL. Write it like http://127.0.0.1:8000/v1.")
        if "@" in parts.netloc or parts.query:
            raise ValueError("a URL is saved with the study, so it takes no password or query. Use `key_variable`.")
        if parts.path.rstrip("/").endswith("/completions"):
            raise ValueError("give the base URL, without /chat/completions or /completions.")
        return url

    @field_validator("key_variable")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch("[A-Z_][A-Z0-9_]*|[a-z_]+", name):
            raise ValueError("give the name of an environment variable, such as OPENAI_API_KEY, and never the key.")
        return name


def api_key(settings: OpenAIKeys) -> str:
    if settings.key_variable is None:
        return ""
    key = os.environ.get(settings.key_variable, "").strip()
    if not key:
        raise InputError(f"${settings.key_variable} is not set. Export the API key in it.")
    if not re.fullmatch("[!-~]+", key):
        raise InputError(f"${settings.key_variable} holds a space or a character that no API key has. Set it again.")
    return key


ENGINE = Engine("openai", OpenAIKeys, required=("model", "url"))
