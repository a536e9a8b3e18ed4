"""A model's settings: what is filled in, and what is refused."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from benchwright.errors import Refused
from benchwright.judging import raters, templates
from benchwright.llm.presets import GENERIC, PRESETS, preset_for
from benchwright.models import LanguageModel
from benchwright.text import is_storable

LOCAL_MAX_TOKENS = 96
REMOTE_MAX_TOKENS = 4096
REMOTE_OPTIONS = [
    *("preset", "url", "remote_name", "key_env", "price_in", "price_out", "context"),
    *("concurrency", "rate_limit", "deadline", "retries", "temperature", "stream", "extra_body"),
]
PROMPTS = ["system_prompt", "judge_prompt"]
OPTIONS = ["local", *REMOTE_OPTIONS, "max_tokens", "score_cut_off", *PROMPTS]


def configure(model: LanguageModel, options: dict[str, Any]) -> None:
    """Set and check the options, where None stands for the default."""
    _check_name(model.name)
    old_preset = PRESETS.get(model.preset, GENERIC)
    for name, value in options.items():
        setattr(model, name, _default(name) if value is None else value)
    if model.local:
        _configure_local(model)
    else:
        _configure_remote(model)
    preset = PRESETS.get(model.preset, GENERIC)
    defaults = {
        "max_tokens": LOCAL_MAX_TOKENS if model.local else REMOTE_MAX_TOKENS,
        "score_cut_off": bool(model.local),
        "concurrency": preset.concurrency,
        "context": preset.context,
    }
    for name, default in defaults.items():
        if options.get(name) is None and (name in options or model.pk is None):
            setattr(model, name, default)
    # A limit that came from the old preset follows the new one.
    for name in {"concurrency", "context"} - options.keys():
        if getattr(model, name) == getattr(old_preset, name):
            setattr(model, name, getattr(preset, name))
    try:
        model.clean_fields()
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        raise Refused(f"{_field(name).verbose_name}: {messages[0]}") from None
    # NaN passes every comparison that a validator makes.
    if any(value != value for value in options.values()):
        raise Refused(_("A setting is not a number."))
    if model.judge_prompt:
        templates.check(model.judge_prompt, templates.JUDGE)


def _field(name: str) -> Any:
    return LanguageModel._meta.get_field(name)


def _default(name: str) -> Any:
    return _field(name).get_default()


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.:/@+-]{0,199}", name):
        raise Refused(_("A model's name has 1 to 200 letters, digits or . : / @ + - _."))
    # The last two could not be told from the routes that test and remove a model.
    if raters.is_reserved(name) or name.endswith(("/test", "/remove")):
        raise Refused(_("The name “%(name)s” is reserved.") % {"name": name})


def _configure_local(model: LanguageModel) -> None:
    given = [name for name in REMOTE_OPTIONS if getattr(model, name) != _default(name)]
    if given:
        message = _("“%(setting)s” is for a model on a server, and this one is local.")
        raise Refused(message % {"setting": _field(given[0]).verbose_name})
    if os.path.isdir(model.local):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
        # A worker has another working folder.
        model.local = str(Path(model.local).resolve())
    elif not re.fullmatch(r"(\w[\w.-]{0,95}/)?\w[\w.-]{0,95}", model.local, re.ASCII):
        message = _("“%(id)s” is neither a Hugging Face id nor a folder.")
        raise Refused(message % {"id": model.local})


def _configure_remote(model: LanguageModel) -> None:
    url = model.url.strip() or PRESETS.get(model.preset, GENERIC).url
    if not url or not model.remote_name.strip():
        raise Refused(_("A model needs a URL and its name on that server, or a Hugging Face id."))
    model.url = _base_url(url)
    model.preset = model.preset or preset_for(model.url)
    # The value is not repeated, in case it is the key itself.
    variable = model.key_env
    if variable and not (re.fullmatch("[A-Z_][A-Z0-9_]*", variable) or variable in os.environ):
        raise Refused(_("Give the name of the variable that holds the key, in capitals."))
    if (model.price_in is None) != (model.price_out is None):
        raise Refused(_("Give both prices, or neither."))
    if not _is_extra_body(model.extra_body):
        raise Refused(_("The extra fields are a JSON object, without model, messages or stream."))


def _base_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch("[!-~]+", url):
        raise Refused(_("The URL must look like https://host/v1."))
    if "api-version" in parse_qs(parts.query):
        message = _(
            "Azure needs no api-version at https://%(host)s/openai/v1. Give that URL, and the "
            "deployment's name as the name on the server."
        )
        raise Refused(message % {"host": parts.netloc.split("@")[-1]})
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise Refused(_("The URL must hold no password and no query; a key comes from a variable."))
    return url.rstrip("/").removesuffix("/chat/completions")


def _is_extra_body(value: Any) -> bool:
    try:
        written = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        return False
    # JSON writes a NUL as an escape, which PostgreSQL refuses too.
    plain = is_storable(written) and r"\u0000" not in written.replace(r"\\", "")
    return plain and isinstance(value, dict) and not value.keys() & {"model", "messages", "stream"}
