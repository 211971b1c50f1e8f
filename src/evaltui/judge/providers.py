"""One call to a model through its maker's SDK: where it goes, and with which secrets.

There is no fallback to another model.
"""

import os
import re
from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from evaltui.judge.prompt import SCHEMA, SYSTEM
from evaltui.model.errors import InputError

if TYPE_CHECKING:
    from anthropic import Anthropic
    from openai import OpenAI


_HOMES = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}

# What an SDK takes from the environment and sends although it was given a key.
_IDS = {
    "anthropic": {},
    "openai": {"OPENAI_ORG_ID": "organisation id", "OPENAI_PROJECT_ID": "project id"},
}
_ACCOUNT_HEADERS = {"authorization", "x-api-key", "openai-organization", "openai-project"}
_PROTOCOL_HEADERS = {"accept", "content-type", "anthropic-version"}
SCREEN_KEY_SETTING = "EVALTUI_JUDGE_API_KEY_ENV"  # the screen has no --api-key-env
_SHORTEST_KEY = 6  # anything shorter may well be part of an innocent word

DEFAULT_MODEL = "claude-haiku-4-5"
_MAX_TOKENS = 4_096  # thinking counts towards it
# Later versions of Anthropic's API refuse a temperature, and the SDK has dropped the argument.
_VERSION_WITH_TEMPERATURE = {"anthropic-version": "2023-06-01"}
_TAKES_TEMPERATURE = re.compile(r"claude-(?:haiku-4|sonnet-4[-.]5)")
# Reasoning models, which take no temperature: o3 and gpt-5, but not gpt-4o or gpt-35-turbo.
_OPENAI_REASONS = re.compile(r"o\d|gpt-(?:[5-9]|\d\d)(?!.*turbo)")
# -latest, -20251001, -0613 or -2024-08-06
_SNAPSHOT = r"-latest|-\d{8}|-\d{4}(?:-\d\d-\d\d)?"


class ServerError(Exception):
    """An error that came with status 200, as some gateways send theirs."""


class Response(NamedTuple):
    """A model's reply. `problem` says why it did not end as it should."""

    model: str
    text: str
    problem: str | None
    input_tokens: int | None
    output_tokens: int | None


@dataclass(frozen=True)
class Address:
    """The base URL of a judge's calls."""

    parts: SplitResult
    variable: str | None  # the environment variable that gave it
    is_home: bool  # the maker's own server

    def url(self, with_login: bool) -> str:
        """Return the URL without its query, after which an SDK would put the rest of the path."""
        host = self.parts.netloc if with_login else self._host
        return f"{self.parts.scheme}://{host}{self.parts.path}"

    @property
    def query(self) -> dict[str, str]:
        """The parameters in the URL, which go with every call."""
        return dict(parse_qsl(self.parts.query, keep_blank_values=True))

    @property
    def endpoint(self) -> str:
        """The URL as it is safe to print and to log: with no user, password or query."""
        return self.url(with_login=False)

    @property
    def _host(self) -> str:
        return self.parts.netloc.rpartition("@")[2]

    @property
    def is_local(self) -> bool:
        """Whether it is this machine."""
        return _is_loopback(self.parts.hostname or "")

    @property
    def is_exposed(self) -> bool:
        """Whether calls go by plain http to another machine."""
        return self.parts.scheme == "http" and not self.is_local


@dataclass(frozen=True)
class Credentials:
    """What goes with each call. What is set for a maker goes to that maker's server only."""

    sdk: str
    address: Address
    chosen_variable: str | None = None
    withheld: bool = False

    @property
    def _key_variable(self) -> str:
        if self.chosen_variable is None:
            return f"{self.sdk.upper()}_API_KEY"
        return self.chosen_variable

    @property
    def key(self) -> str:
        """The key to send, which is empty if none may go to this address."""
        is_sent = not self.withheld and (self.address.is_home or self.chosen_variable is not None)
        return os.environ.get(self._key_variable, "").strip() if is_sent else ""

    @property
    def _headers_variable(self) -> str:
        return f"{self.sdk.upper()}_CUSTOM_HEADERS"

    @property
    def _custom_headers(self) -> list[tuple[str, str]]:
        lines = (line.partition(":") for line in os.getenv(self._headers_variable, "").split("\n"))
        return [(name.strip().lower(), value.strip()) for name, colon, value in lines if colon]

    def check(self) -> None:
        """Raise if a key is needed and missing, or is malformed."""
        if self.withheld:
            if self.address.is_home:
                raise InputError(
                    f"{self.address.endpoint} needs a key",
                    "Name another server with --base-url, or leave out --no-key.",
                )
        elif not self.key and self.chosen_variable is not None:
            # What does not look like a variable's name may be the key itself.
            is_name = re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.chosen_variable)
            raise InputError(
                f"{self.chosen_variable if is_name else 'the variable'} is not set, or is empty",
                "--api-key-env takes the name of an environment variable that holds the key.",
            )
        elif not self.key and self.address.is_home:
            raise InputError("no API key", f"Set {self._key_variable} in the environment.")
        elif not (self.key.isascii() and self.key.isprintable()):
            raise InputError(
                f"the key in {self._key_variable} has a line break or another stray character",
                "Set it to the key alone.",
            )

    @property
    def description(self) -> str:
        """What is sent, such as "the key in OPENAI_API_KEY and the login in the address"."""
        if self.withheld:
            return "no key"
        sent = [f"the key in {self._key_variable}"] if self.key else []
        if self.address.is_home:
            ids = _IDS[self.sdk].items()
            sent += [f"the {what} in {name}" for name, what in ids if os.getenv(name)]
            if self._custom_headers:
                sent.append(f"the headers in {self._headers_variable}")
        if self.address.parts.username or self.address.parts.password:
            sent.append("the login in the address")
        if len(sent) > 1:
            return f"{', '.join(sent[:-1])} and {sent[-1]}"
        return sent[0] if sent else "no key"

    def headers(self, omit: object) -> dict[str, object]:
        """Return the headers that overrule what the SDK takes from the environment.

        `omit` is the SDK's value for a header that is not to be sent.
        """
        if self.address.is_home:
            return {}
        custom = {name for name, _ in self._custom_headers}  # any of them may hold a token
        headers = dict.fromkeys(_ACCOUNT_HEADERS | (custom - _PROTOCOL_HEADERS), omit)
        if self.key and self.sdk == "anthropic":
            headers["x-api-key"] = self.key
        elif self.key:
            headers["authorization"] = f"Bearer {self.key}"
        return headers

    @property
    def remedy(self) -> str:
        """What to do when the server refuses a call."""
        if self.key or self.address.is_home:
            return "Check the key and the model's name."
        return (
            f"No key was sent, as {self._key_variable} goes to its maker's server only. If this one"
            " needs a key, name the variable that holds it: --api-key-env NAME or, for the screen,"
            f" {SCREEN_KEY_SETTING}=NAME. Else check the model's name."
        )

    def without_key(self, text: str) -> str:
        """Return a reply with the key hidden."""
        return text.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_KEY else text

    def without_secrets(self, error: str) -> str:
        """Return an error with every secret hidden: a server may quote all that it was sent."""
        parts = self.address.parts
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        secrets = {self.key, password or user, parts.password or ""}
        if user or password:
            secrets.add(b64encode(f"{user}:{password}".encode()).decode())
        secrets |= {value for value in self.address.query.values() if len(value) >= _SHORTEST_KEY}
        for _, value in self._custom_headers:
            secrets |= {value, value.rpartition(" ")[2]}  # with and without "Bearer"
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            pattern = re.escape(secret)
            if len(secret) < _SHORTEST_KEY:
                pattern = rf"(?<!\w){pattern}(?!\w)"
            error = re.sub(pattern, "[key]", error)
        return error


@dataclass(frozen=True)
class Provider:
    """A model, where it is served, and how it is called."""

    model: str = DEFAULT_MODEL
    base_url: str | None = None
    timeout: float = 60.0
    retries: int = 2
    api_key_env: str | None = None
    no_key: bool = False

    @property
    def _sdk(self) -> str:
        return "anthropic" if self.model.startswith("claude") else "openai"

    @cached_property
    def address(self) -> Address:
        return find_address(self._sdk, self.base_url)

    @cached_property
    def credentials(self) -> Credentials:
        return Credentials(self._sdk, self.address, self.api_key_env, withheld=self.no_key)

    def check(self) -> None:
        """Raise if the SDK is not installed, or the key will not do."""
        if find_spec(self._sdk) is None:
            raise InputError(
                f"the {self._sdk} SDK is not installed",
                "In a checkout of evaltui, run: pip install '.[judge]'",
            )
        self.credentials.check()

    def is_asked_model(self, answered: str) -> bool:
        """Return whether the model that replied is the one asked, perhaps by its dated name."""
        alias = re.escape(_without_vendor(self.model).removesuffix("-latest"))
        return re.fullmatch(f"{alias}(?:{_SNAPSHOT})?", _without_vendor(answered)) is not None

    @property
    def _takes_temperature(self) -> bool:
        name = _without_vendor(self.model)
        if name.startswith("claude"):
            return _TAKES_TEMPERATURE.match(name) is not None
        return _OPENAI_REASONS.match(name) is None

    @property
    def _settings(self) -> dict[str, Any]:
        # Always a key of some kind, so that the SDK never looks for credentials elsewhere.
        return {
            "api_key": self.credentials.key or "none",
            "base_url": self.address.url(with_login=not self.no_key),
            "default_query": self.address.query,
            "timeout": self.timeout,
            "max_retries": self.retries,
        }

    @property
    def _http(self) -> dict[str, Any]:
        """Nothing goes to a server that the notice did not name, nor from localhost to a proxy."""
        return {"follow_redirects": False, "trust_env": not self.address.is_local}

    @cached_property
    def _anthropic(self) -> "Anthropic":
        from anthropic import Anthropic, DefaultHttpxClient

        return Anthropic(**self._settings, http_client=DefaultHttpxClient(**self._http))

    @cached_property
    def _openai(self) -> "OpenAI":
        from openai import DefaultHttpxClient, OpenAI

        return OpenAI(**self._settings, http_client=DefaultHttpxClient(**self._http))

    def ask(self, message: str) -> Response:
        """Send one message and return the reply. Raises whatever the SDK does."""
        return self._ask_claude(message) if self._sdk == "anthropic" else self._ask_openai(message)

    def _ask_claude(self, message: str) -> Response:
        from anthropic import omit

        headers: dict[str, Any] = self.credentials.headers(omit)
        options: dict[str, Any] = {
            "output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}
        }
        if self._takes_temperature:
            options["extra_body"] = {"temperature": 0}
            headers |= _VERSION_WITH_TEMPERATURE
        else:
            options["output_config"]["effort"] = "low"
        reply = self._anthropic.messages.create(
            model=self.model,
            max_tokens=_MAX_TOKENS,
            system=SYSTEM,
            messages=[{"role": "user", "content": message}],
            extra_headers=headers,
            **options,
        )
        _raise_error_in(reply)
        text = "".join(block.text for block in reply.content if block.type == "text")
        stop = reply.stop_reason
        return Response(
            model=reply.model,
            text=text,
            problem=None if stop == "end_turn" else f"the reply stopped with {stop}",
            input_tokens=reply.usage.input_tokens,
            output_tokens=reply.usage.output_tokens,
        )

    def _ask_openai(self, message: str) -> Response:
        from openai import omit

        headers: dict[str, Any] = self.credentials.headers(omit)
        options: dict[str, Any] = {"temperature": 0} if self._takes_temperature else {}
        reply = self._openai.chat.completions.create(
            model=self.model,
            max_completion_tokens=_MAX_TOKENS,
            messages=[{"role": "system", "content": SYSTEM}, {"role": "user", "content": message}],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "verdict", "strict": True, "schema": SCHEMA},
            },
            extra_headers=headers,
            **options,
        )
        _raise_error_in(reply)
        choice, usage = reply.choices[0], reply.usage
        _raise_error_in(choice)
        stop = "refusal" if choice.message.refusal else choice.finish_reason
        return Response(
            model=reply.model,
            text=choice.message.content or choice.message.refusal or "",
            problem=None if stop == "stop" else f"the reply stopped with {stop}",
            input_tokens=usage.prompt_tokens if usage else None,
            output_tokens=usage.completion_tokens if usage else None,
        )


def find_address(sdk: str, given: str | None) -> Address:
    """Return the given address, or else the environment's, or else that of the SDK's maker."""
    name = f"{sdk.upper()}_BASE_URL"
    variable = name if not given and os.environ.get(name) else None
    parts = _split(given or os.environ.get(name) or _HOMES[sdk], variable or "--base-url")
    if sdk == "anthropic":  # its SDK adds /v1 itself
        parts = parts._replace(path=re.sub(r"/v1/*$", "", parts.path))
    return Address(parts, variable, is_home=_is_at(parts, urlsplit(_HOMES[sdk])))


def _is_at(parts: SplitResult, home: SplitResult) -> bool:
    """Return whether it is the maker's server, or a regional one such as eu.api.openai.com."""
    is_same_host = f".{parts.hostname}".endswith(f".{home.hostname}")
    return is_same_host and (parts.scheme, parts.port or 443) == (home.scheme, home.port or 443)


def _split(url: str, origin: str) -> SplitResult:
    """Split a URL. No error quotes it, since it may hold a password."""
    invalid = InputError(
        "the base URL is not an http or https address",
        f"Check {origin}. Percent-encode any / ? # in a password, and any @ in a path.",
    )
    try:
        parts = urlsplit(url.strip())
        has_valid_port = parts.port != 0
    except ValueError:
        raise invalid from None
    # In http://user:12/34@host, half of the password would pass for a port and half for a path.
    may_split_password = ":" in parts.netloc and "@" in parts.path + parts.query + parts.fragment
    has_host = parts.hostname and " " not in parts.hostname and has_valid_port
    if parts.scheme not in ("http", "https") or not has_host or may_split_password:
        raise invalid
    return parts


def _is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.removesuffix(".") == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def _without_vendor(model: str) -> str:
    """Return `o3` for `openai/o3`, as a gateway calls it."""
    return model.rpartition("/")[2].lower()


def _raise_error_in(reply: object) -> None:
    if error := getattr(reply, "error", None):
        raise ServerError(error.get("message", error) if isinstance(error, dict) else error)
