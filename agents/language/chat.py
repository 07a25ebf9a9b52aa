"""A model behind an OpenAI-compatible server, as a function from prompts to answers."""

import math
import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from teenpatti_env.checks import require, whole_number

from .player import CutOff

if TYPE_CHECKING:
    import openai

KEY = "OPENAI_API_KEY"
MAX_PARALLEL = 1000  # the client's own limit on connections


@dataclass(frozen=True)
class ChatModel:
    """Call it with a list of prompts: `TextPlayer(ChatModel(model, url), batched=True)`.

    The key, if the server wants one, is read from `OPENAI_API_KEY` at each call and is not kept.
    A request that still fails after its retries raises `ConnectionError`: it is no answer of the
    model's, so it is never counted as one.
    """

    model: str
    url: str
    """Such as http://127.0.0.1:8080/v1."""
    _: KW_ONLY
    temperature: float | None = None
    """By default the server's."""
    max_tokens: int | None = 2048
    parallel: int = 8
    """Requests at a time."""
    timeout: float = 120.0
    """Seconds to wait for a reply."""
    retries: int = 5
    """After a time-out, a lost connection, a rate limit or a server's error."""

    def __post_init__(self) -> None:
        if not isinstance(self.model, str) or not self.model:
            raise ValueError("name a model, as in llm:MODEL")
        _check_url(self.url)
        whole_number("parallel", self.parallel, 1, MAX_PARALLEL)
        whole_number("retries", self.retries, 0, 100)
        if self.max_tokens is not None:
            whole_number("max_tokens", self.max_tokens, 1)
        if not (isinstance(self.timeout, int | float) and 0 < self.timeout <= 86_400):
            raise ValueError(f"timeout must be above 0 and at most a day, not {self.timeout!r}")
        heat = self.temperature
        if heat is not None and not (isinstance(heat, int | float) and 0 <= heat < math.inf):
            raise ValueError(f"temperature must be a number from 0 up, not {heat!r}")
        require("openai", "llm")

    @property
    def name(self) -> str:
        return f"llm:{self.model}"

    def __call__(self, prompts: Sequence[str]) -> list[str]:
        import openai

        if isinstance(prompts, str):
            raise ValueError("a ChatModel takes a list of prompts: seat it with batched=True")
        key = os.environ.get(KEY, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ValueError(f"{KEY} holds characters that no key has")
        settings: dict[str, Any] = {"timeout": self.timeout, "max_retries": self.retries}
        # The client insists on a key, which local servers ignore.
        client = openai.OpenAI(base_url=self.url, api_key=key or "none", **settings)
        # Unlike an executor's threads, these do not hold up Ctrl-C until their replies come.
        with client, ThreadPool(min(self.parallel, len(prompts)) or 1) as pool:
            try:
                return list(pool.imap(partial(self._answer, client), prompts))
            except (openai.APIError, ValueError) as error:
                cause = f"{error} {error.__cause__ or ''}"
                cause = cause.replace(key, "[key]") if key else cause  # servers quote a wrong key
                raise ConnectionError(f"{self.url} gave no answer: {cause[:300].strip()}") from None

    def _answer(self, client: "openai.OpenAI", prompt: str) -> str:
        options: dict[str, Any] = {"temperature": self.temperature, "max_tokens": self.max_tokens}
        reply = client.chat.completions.create(
            model=self.model,
            messages=[{"role": "user", "content": prompt}],
            **{name: value for name, value in options.items() if value is not None},
        )
        try:  # the client does not validate what it is sent
            if reply.choices == []:
                return ""
            # Thinking that comes in a field of its own is left there.
            text, ending = reply.choices[0].message.content or "", reply.choices[0].finish_reason
        except (AttributeError, TypeError, KeyError):
            raise ValueError(f"its reply is no chat completion: {reply!r}") from None
        return CutOff(text) if ending == "length" else text


def _check_url(url: Any) -> None:
    example = "such as http://127.0.0.1:8080/v1"
    if not isinstance(url, str) or not url.isprintable():
        raise ValueError(f"the server's address must be a line of text, {example}")
    # Not quoted back, and not let into results, since these are where a key would be.
    if "@" in url or "?" in url:
        raise ValueError(f"the server's address may hold no password or query: put a key in {KEY}")
    try:
        parts = urlsplit(url)
        fine = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        fine = False
    if not fine or " " in url:
        raise ValueError(f"{url[:100]!r} is not a server's address, {example}")
