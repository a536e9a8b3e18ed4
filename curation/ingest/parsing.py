"""From a file's cells to a query."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from benchwright.text import digest, is_web_url, storable
from curation.readers import Invalid, Reading, Schema, label_of, text_of
from curation.readers.json_rows import DECODER

SCHEMA = Schema(
    aliases={
        "question": [
            *("question", "query", "prompt", "user_query", "user_question", "user_prompt"),
            *("question_text", "query_text", "questions", "queries", "prompts"),
            *("问题", "提问", "题目", "問題", "text"),
        ],
        "id": ["question_id", "query_id", "prompt_id", "id", "uid", "编号", "序号", "編號"],
        "category": ["category", "user_intent", "intent", "类别", "分类", "類別"],
        "subcategory": ["subcategory", "子类别", "子类"],
        # Not "answer" or "response": in a log, that is what the service replied.
        "reference": ["reference", "reference_answer", "reference_ans", "参考答案", "參考答案"],
        "evidences": ["evidences", "evidence"],
    },
    required="question",
    remedy="name the one that holds the question with --column",
)
MAX_NESTING = 32


@dataclass(frozen=True, slots=True)
class QueryRow:
    fingerprint: str
    source_id: str
    question: str
    category: str
    subcategory: str
    reference: str
    evidences: list[dict[str, str]]
    metadata: dict[str, Any]


def read_queries(
    file: IO[bytes], name: str, *, column: str = "", encoding: str = ""
) -> Reading[QueryRow]:
    """Iterate over the result once: it counts how often it has seen each row."""
    seen: Counter[str] = Counter()

    def parse(known: dict[str, Any], others: dict[str, Any]) -> QueryRow:
        question = text_of(known.get("question"), "question")
        if not question.strip():
            raise Invalid("the question is missing or empty")
        reference = text_of(known.get("reference"), "reference")
        content = (
            label_of(known.get("id"), "id"),
            question,
            label_of(known.get("category"), "category"),
            label_of(known.get("subcategory"), "subcategory"),
            reference if reference.strip() else "",
            _evidences(known.get("evidences")),
            _clean({key: value for key, value in others.items() if value not in ("", None)}),
        )
        key = digest(*content)
        seen[key] += 1
        return QueryRow(digest(key, seen[key]), *content)

    return Reading(file, name, SCHEMA.choosing(column), parse, encoding)


def _evidences(value: Any) -> list[dict[str, str]]:
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        # A table holds the list as JSON, but a citation such as "[1] Smith" opens the same way.
        with suppress(ValueError):
            value = DECODER.decode(value)
    items = value if isinstance(value, list) else [value]
    found = []
    for item in items:
        if isinstance(item, dict):
            if item and not item.keys() & {"url", "quote"}:
                raise Invalid("an evidence has neither “url” nor “quote”")
            url, quote = text_of(item.get("url"), "URL"), text_of(item.get("quote"), "quote")
        else:
            text = text_of(item, "evidence")
            url, quote = (text, "") if is_web_url(text) else ("", text)
        if url.strip() or quote.strip():
            found.append({"url": url, "quote": quote})
    return found


def _clean(value: Any, depth: int = 0) -> Any:
    if depth > MAX_NESTING:
        raise Invalid(f"nested more than {MAX_NESTING} deep")
    if isinstance(value, dict):
        return {storable(key): _clean(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_clean(item, depth + 1) for item in value]
    return storable(value) if isinstance(value, str) else value
