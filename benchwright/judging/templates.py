"""Prompt templates: Jinja's `{{ name }}` and `{% if name %}`, and nothing that computes."""

import re
from dataclasses import dataclass
from functools import lru_cache

from jinja2 import Template, TemplateSyntaxError, nodes
from jinja2.sandbox import SandboxedEnvironment

from benchwright.errors import Refused
from benchwright.notices import Notice, quoted

MAX_CHARACTERS = 50_000

_ENVIRONMENT = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
_ALLOWED = (nodes.Output, nodes.TemplateData, nodes.Name, nodes.If, nodes.Not, nodes.And, nodes.Or)


@dataclass(frozen=True)
class Fields:
    required: tuple[str, ...]
    optional: tuple[str, ...]


QUESTION = Fields(("question",), ("category", "subcategory"))
CLAIMS = Fields(("reference", "evidence"), ("question",))
CRITERION = Fields(("answer", "criterion"), ("question", "verdict"))
JUDGE = Fields(
    ("question", "answer"), (*QUESTION.optional, "reference", "evidence", "dimensions", "verdict")
)


def check(text: str, fields: Fields) -> None:
    if len(text) > MAX_CHARACTERS:
        raise Refused(
            Notice("A prompt has at most %(most)s characters.", most=f"{MAX_CHARACTERS:,}")
        )
    try:
        tree = _ENVIRONMENT.parse(text)
    except TemplateSyntaxError as error:
        raise Refused(
            Notice(
                "Line %(line)s of the prompt: %(error)s",
                line=error.lineno,
                error=quoted(str(error.message)),
            )
        ) from None
    except RecursionError:
        raise Refused(Notice("The prompt is nested too deeply.")) from None
    known = [*fields.required, *fields.optional]
    for node in tree.find_all(nodes.Node):
        where = Notice("Line %(line)s of the prompt", line=node.lineno)
        if not isinstance(node, _ALLOWED):
            raise Refused(
                Notice("%(where)s: only {{ name }} and {%% if name %%} can be used.", where=where)
            )
        if isinstance(node, nodes.Name) and node.name not in known:
            raise Refused(
                Notice(
                    "%(where)s: “%(name)s” is not one of %(known)s.",
                    where=where,
                    name=node.name,
                    known=", ".join(known),
                )
            )
    shown: set[str] = set()
    for output in tree.find_all(nodes.Output):
        shown.update(variable.name for variable in output.find_all(nodes.Name))
    if missing := [name for name in fields.required if name not in shown]:
        raise Refused(Notice("The prompt lacks {{ %(name)s }}.", name=missing[0]))
    try:
        _compile(text)
    except (SyntaxError, RecursionError):
        raise Refused(Notice("The prompt is nested too deeply.")) from None


def render(text: str, own: dict[str, str], **material: str) -> str:
    """Fill in a template. `own` is the product's text, and `material` other people's.

    Tags in the material are defused, so that it cannot close a tag that the template puts it in.
    """
    tags = _tags(text)
    defused = {name: tags.sub("‹\\1›", value) for name, value in material.items()}
    return _compile(text).render(own | defused).strip()


@lru_cache(maxsize=32)
def _compile(text: str) -> Template:
    return _ENVIRONMENT.from_string(text)


@lru_cache(maxsize=32)
def _tags(text: str) -> re.Pattern[str]:
    names = "|".join(sorted({"think", *re.findall(r"</(\w+)>", text)}))
    return re.compile(rf"<(\s{{0,3}}/?\s{{0,3}}(?:{names})\s{{0,3}})>", re.IGNORECASE)
