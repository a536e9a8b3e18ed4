"""The category that a log's label surely stands for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from curation.readers.columns import plain_name

# Each line has the names that logs, benchmarks and the built-in taxonomies have for one thing.
# Embeddings would add little: they put most short labels near each other.
_SYNONYMS = [
    "Facts, Factual QA, factual, trivia, common knowledge, 事实问答, 常识, 常识知识",
    "Specialist knowledge, professional knowledge, 专业知识, 专业能力",
    "Advice, ask for advice, advice seeking, seeking advice, 建议, 寻求建议",
    "Mathematics, math, maths, 数学, 数学计算",
    "Logical reasoning, logic, reasoning, Proofs and puzzles, 逻辑推理",
    "Programming, code, coding, coding & debugging, code generation, 编程, 代码",
    "Writing, seek creativity, 写作, 文本写作, 创作",
    "Ideas, brainstorming, 头脑风暴",
    "Text tasks, text assistant, text processing, 文本处理",
    "Translation, translate, 翻译",
    "Editing, rewriting, proofreading, 润色, 改写",
    "Summarising and extracting, summary, summarization, summarisation, 摘要, 总结",
    "Role play, role playing, Role play and games, 角色扮演",
    "Chat, chitchat, small talk, 闲聊",
]
_MEANINGS = {plain_name(name): line for line in _SYNONYMS for name in line.split(",")}


class Target(NamedTuple):
    """Where a label is mapped to. With no category, it is cleared."""

    category: str
    subcategory: str = ""


class Candidate(NamedTuple):
    target: Target
    # Its name and its label.
    names: Sequence[str]


def suggest(label: str, candidates: Sequence[Candidate]) -> Target | None:
    """By name, and else by a synonym. A category goes before a subcategory; a tie is no answer."""
    name = plain_name(label)
    by_name = [each.target for each in candidates if name in _plain(each.names)]
    by_meaning = [
        each.target
        for each in candidates
        if name in _MEANINGS and _MEANINGS[name] in map(_MEANINGS.get, _plain(each.names))
    ]
    found = by_name or by_meaning
    found = [target for target in found if not target.subcategory] or found
    return found[0] if len(found) == 1 else None


def _plain(names: Iterable[str]) -> set[str]:
    return {plain_name(name) for name in names if name}
