"""Puts questions to the judge. The audit log is also the memory that lets a batch resume."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock

from evaltui.judge.prompt import SCHEMA, SYSTEM, read_verdict, user_message
from evaltui.judge.providers import Provider
from evaltui.judge.questions import Question
from evaltui.model.display import count, shorten
from evaltui.model.errors import InputError
from evaltui.model.values import fingerprint
from evaltui.sources.audit import Call, log_call, read_calls

# The key or the model is wrong, so every further call would fail too.
_HOPELESS = (401, 403, 404)


class Batch:
    def __init__(self, questions: list[Question], provider: Provider, log: Path) -> None:
        self._provider, self._log = provider, log
        self._drafts = [self._draft(question) for question in questions]
        earlier, self.warnings = read_calls(log)
        # A call that got any reply was paid for. One that did not is tried again.
        self._calls = {_identity(call): call for call in earlier if call.reply is not None}
        self.to_send = [draft for draft in self._drafts if _identity(draft) not in self._calls]
        self._refusal: str | None = None
        self._lock = Lock()
        if self.to_send:
            provider.check()

    def _draft(self, question: Question) -> Call:
        prompt = {"system": SYSTEM, "user": user_message(question.left, question.right)}
        provider = self._provider
        return Call(
            "",
            question.subject,
            provider.endpoint,
            provider.model,
            fingerprint([prompt, SCHEMA]),
            prompt,
        )

    @property
    def announcement(self) -> str:
        kept = len(self._drafts) - len(self.to_send)
        return (
            f"{count(len(self.to_send), 'call')} to {self._provider.model}"
            f" at {self._provider.endpoint}" + (f" ({kept} already answered)" if kept else "")
        )

    def run(self, workers: int, progress: Callable[[int, int], None] | None = None) -> list[Call]:
        """One call for each question, in their order."""
        pool = ThreadPoolExecutor(workers)
        try:
            futures = [pool.submit(self._send, draft) for draft in self.to_send]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                if progress:
                    progress(done, len(futures))
        finally:
            pool.shutdown(cancel_futures=True)  # calls in flight finish, and are logged
        if self._refusal:
            raise InputError(
                f"the provider refused: {self._refusal}", "Check the key and the model's name."
            )
        calls = [self._calls[_identity(draft)] for draft in self._drafts]
        others = {c.model_answered for c in calls if c.model_answered}
        self.warnings += [
            f"model mismatch: {self._provider.model} was asked, but {model} answered"
            for model in sorted(others)
            if not self._provider.is_asked_model(model)
        ]
        return calls

    def _send(self, draft: Call) -> None:
        if self._refusal:
            return
        call = replace(draft, at=datetime.now(UTC).isoformat(timespec="milliseconds"))
        started = time.monotonic()
        try:
            answer = self._provider.ask(call.prompt["user"])
        except (
            Exception
        ) as error:  # the SDKs do not check a reply's shape, so anything may be raised
            call.error = shorten(
                self._provider.without_key(f"{type(error).__name__}: {error}"), 500
            )
            if getattr(error, "status_code", None) in _HOPELESS:
                self._refusal = call.error
        else:
            call.model_answered = self._provider.without_key(str(answer.model))
            call.reply, call.error = self._provider.without_key(str(answer.text)), answer.problem
            call.input_tokens, call.output_tokens = answer.input_tokens, answer.output_tokens
            try:
                call.verdict = None if call.error else read_verdict(call.reply)
            except ValueError as error:
                call.error = f"invalid reply: {error}"
        call.seconds = round(time.monotonic() - started, 3)
        with self._lock:
            log_call(self._log, call)
            self._calls[_identity(call)] = call


def _identity(call: Call) -> tuple[str, ...]:
    return call.subject, call.endpoint, call.model_asked, call.prompt_hash
