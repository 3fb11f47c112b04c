"""Any server that speaks OpenAI's API, hosted or local."""

import json
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from ctxrewrite import defaults
from ctxrewrite.deadline import result_in_time
from ctxrewrite.errors import require_at_least
from ctxrewrite.llm.cache import ReplyCache
from ctxrewrite.llm.client import TRIAL, Batch, Client
from ctxrewrite.llm.connection import THREAD_NAME, Connection
from ctxrewrite.llm.dialect import Dialect
from ctxrewrite.llm.generator import Prompt, Reply
from ctxrewrite.llm.secrets import fingerprints, secrets_in, without_secrets

_LONGEST_PROMPT_CHARACTERS = 12_000  # About what a window of 4,096 tokens holds.


class Endpoint:
    """A model on an OpenAI-compatible server, to give to `Rewriter`, or as a `rubric_model`.

    Args:
        model: The server's name for the model.
        base_url: The address, with any query. By default OPENAI_BASE_URL, or else OpenAI's.
        api_key: By default, what the variable `api_key_env` holds.
        api_key_env: By default OPENAI_API_KEY, which need not be set.
        completion: True for a base model.
        max_tokens: The limit for each reply, thinking included. By default it suits the text, and
            grows for a model that thinks.
        reasoning_effort: Sent as it is, such as "none" or "low".
        extra_body: Further fields of each request. None takes one of the usual fields away.
        headers: Further headers. `${NAME}` in a value stands for that environment variable.
        concurrency: Requests at once.
        retries: Further tries of a request whose failure may pass.
        timeout: Seconds for each request, to the end of its reply.
        cache: True to keep replies in the usual file, or a file's path.

    Attributes:
        usage: Counts of `requests`, `cached` replies, `prompt_tokens` and `completion_tokens`.

    Raises:
        SettingError: A setting cannot work, or a variable that one names is not set.
        OutputError: The cache cannot be opened.
    """

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        *,
        api_key: str | None = None,
        api_key_env: str | None = None,
        completion: bool = False,
        max_tokens: int | None = None,
        reasoning_effort: str | None = None,
        extra_body: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        concurrency: int = defaults.CONCURRENCY,
        retries: int = defaults.RETRIES,
        timeout: float = defaults.TIMEOUT,
        cache: bool | str | os.PathLike[str] = False,
    ) -> None:
        require_at_least(1, concurrency=concurrency)
        require_at_least(0, retries=retries, timeout=timeout)
        self.name = model
        self.is_chat = not completion
        self.concurrency = concurrency
        extra_body, headers = dict(extra_body or {}), headers or {}
        connection = Connection(base_url, api_key, api_key_env, headers, secrets_in(extra_body))
        self._address = connection.address
        self._dialect = Dialect(model, self.is_chat, max_tokens, reasoning_effort, extra_body)
        self._client = Client(connection, self._dialect, retries, timeout)
        self.usage = self._client.usage
        options = {
            "max_tokens": max_tokens,
            "reasoning_effort": reasoning_effort,
            "extra_body": without_secrets(extra_body),
            "headers": fingerprints(headers),
            "api_key_env": api_key_env,
        }
        self._options = "".join(
            f"|{name}:{json.dumps(value, sort_keys=True) if isinstance(value, dict) else value}"
            for name, value in options.items()
            if value
        )
        self._cache = ReplyCache(None if cache is True else cache) if cache else None
        self._threads = ThreadPoolExecutor(concurrency, THREAD_NAME)

    @property
    def signature(self) -> str:
        """The model, the address and the request options, without any secret."""
        api = "chat" if self.is_chat else "text"
        return f"model:{self.name}|server:{self._address}|api:{api}{self._options}"

    def fits(self, prompt: Prompt) -> bool:
        """Whether `prompt` is short enough for a small window, since servers state none."""
        return len(prompt.text) <= _LONGEST_PROMPT_CHARACTERS

    def generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        """Ask the server, `concurrency` requests at a time.

        Args:
            prompts: Equal ones are sent once.

        Returns:
            A `Reply` for each, in order. Once the server is at fault, the rest are `fatal`.

        Raises:
            DeadlineError: The caller's deadline has passed.
            OutputError: The cache cannot be used.
        """
        batch = Batch(len(prompts))
        futures = {
            prompt: self._threads.submit(copy_context().run, self._reply, prompt, batch)
            for prompt in dict.fromkeys(prompts)
        }
        try:
            return [result_in_time(futures[prompt]) for prompt in prompts]
        finally:
            batch.stop("the run was stopped")

    def trial(self) -> Reply:
        """The reply to a short, harmless request. It never comes from the cache."""
        asked = self._threads.submit(copy_context().run, self._client.reply, TRIAL, Batch(1))
        return result_in_time(asked)

    def _reply(self, prompt: Prompt, batch: Batch) -> Reply:
        # The request's usual form, so that nothing learnt about the server changes its key.
        request = [self._address + self._options, without_secrets(self._dialect.body(prompt))]
        if self._cache and (remembered := self._cache.get(request)):
            self._client.count(cached=1)
            return remembered
        reply = self._client.reply(prompt, batch)
        if self._cache:
            self._cache.put(request, reply)
        return reply
