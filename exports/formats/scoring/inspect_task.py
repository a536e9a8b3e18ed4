"""The task that an export for Inspect AI runs."""

# Inspect is installed only where an export is run.
# mypy: disable-error-code="import-not-found, untyped-decorator"

import io
import json
import logging
import sys
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from anyio import to_thread
from inspect_ai import Task
from inspect_ai.dataset import json_dataset
from inspect_ai.model import GenerateConfig, get_model, model_roles
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import SandboxEnvironmentSpec, sandbox

from benchwright.items.criteria import as_line, clipped, possible_points, score_of
from benchwright.items.kinds import ITEM_KINDS
from benchwright.judging.criterion_prompt import CriterionPrompt
from benchwright.judging.judge_prompt import JudgePrompt
from benchwright.judging.rubric import parse_rubric
from benchwright.judging.verdicts import HIGHEST, Unreadable
from exports.formats.item import Item
from exports.formats.scoring import scores, unconfined
from exports.formats.scoring.scores import AnswerScore, ScoredReply

logger = logging.getLogger(__name__)

_CUT_OFF = ("max_tokens", "model_length")
_GRADER = "grader"
_NO_SANDBOX = "Code is tested only in a sandbox; add `-T sandbox=docker`."
# One check tries the runner, the reference, an empty solution and the answer.
_SANDBOX_SECONDS = 600


def make_task(folder: Path, split: str, sandbox_type: str | None, score_cut_off: bool) -> Task:
    settings = json.loads((folder / "scoring.json").read_bytes())
    if split not in settings["kinds"]:
        raise ValueError(f"There is no split {split!r}; there are {', '.join(settings['kinds'])}.")
    kinds = settings["kinds"][split]
    dataset = json_dataset(str(folder / f"{split}.jsonl"))
    scoring = {}
    if settings["references"]:
        scoring["scorer"] = benchwright(settings["judge"], score_cut_off)
        scoring["metrics"] = [leaderboard(kinds)]
        if "short" in kinds:
            scores.prepare_short_answers()
        if sandbox_type:
            _give_code_a_sandbox(dataset, sandbox_type)
    return Task(
        name=settings["name"],
        version=settings["version"],
        dataset=dataset,
        solver=answer(),
        **scoring,
    )


def _give_code_a_sandbox(dataset: Any, sandbox_type: str) -> None:
    """Set on the samples: set on the task, it would start a container for every item."""
    for sample in dataset:
        if ITEM_KINDS[sample.metadata["kind"]].runs_code:
            sample.sandbox = SandboxEnvironmentSpec(sandbox_type)


@solver
def answer() -> Solver:
    """Ask at the item's temperature, unless the run sets one."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if get_model().config.temperature is not None:
            return await generate(state)
        return await generate(state, temperature=state.metadata["temperature"])

    return solve


@metric(scores="unreduced")
def leaderboard(kinds: list[str]) -> Metric:
    """`kinds` are those of the split. Inspect leaves the unscored samples out, and counts them."""

    def compute(sample_scores: list[SampleScore]) -> dict[str, float]:
        replies = [
            ScoredReply(
                question_id=str(each.sample_id),
                kind=each.sample_metadata["kind"],
                category=each.sample_metadata["category"],
                group=each.sample_metadata["group"],
                score=each.score.as_float(),
                failed=bool((each.score.metadata or {}).get("failed")),
            )
            for each in sample_scores
        ]
        return _figures(replies, kinds)

    return compute


def _figures(replies: list[ScoredReply], kinds: list[str]) -> dict[str, float]:
    figures: dict[str, float] = {}
    # With a whole kind unscored, these would not be the leaderboard's figures.
    is_whole = set(kinds) <= {reply.kind for reply in replies}
    if is_whole:
        figures["overall"] = scores.overall(replies)
        answered = [reply for reply in replies if not reply.failed]
        if answered:
            figures["overall_answered"] = scores.overall(answered)
    for kind in kinds:
        right = [reply.score == HIGHEST for reply in replies if reply.kind == kind]
        if right and not ITEM_KINDS[kind].needs_judge:
            figures[f"accuracy_{kind}"] = fmean(right)
    figures["failed"] = sum(reply.failed for reply in replies)
    if is_whole:
        for group, mean in sorted(scores.group_means(replies).items()):
            if group:
                figures[f"group: {group}"] = clipped(mean)
        for (_group, category), mean in sorted(scores.category_means(replies).items()):
            if category:
                figures[f"category: {category}"] = clipped(mean)
    return figures


@scorer(metrics=[])
def benchwright(judge: dict[str, Any], score_cut_off: bool) -> Scorer:
    """Each kind of item has its own way to be scored. Every score is out of 10."""

    async def score(state: TaskState, target: Target) -> Score:
        facts = state.metadata | {"question_id": state.sample_id, "reference": target.text}
        item = scores.item_of(facts)
        result = await _score_reply(item, state, judge, score_cut_off)
        if result.score is None:
            return Score.unscored(explanation=result.reason)
        return Score(
            value=result.score, explanation=result.reason, metadata={"failed": result.failed}
        )

    return score


async def _score_reply(
    item: Item, state: TaskState, judge: dict[str, Any], score_cut_off: bool
) -> AnswerScore:
    runs_code = ITEM_KINDS[item.kind].runs_code
    if scores.is_incomplete(item):
        return scores.INCOMPLETE
    if runs_code and not _has_sandbox():
        return _unscored(_NO_SANDBOX)
    output = state.output
    stop_reason = output.stop_reason if output.choices else "stop"
    if stop_reason == "content_filter":
        return AnswerScore(None, "The provider's filter stopped the reply.")
    finished = stop_reason not in _CUT_OFF
    text = scores.without_reasoning(output.completion, item.prompt)
    if not (finished or score_cut_off):
        return scores.failure(item, "The reply was cut off; raise --max-tokens.")
    if not text:
        return scores.failure(item, "The reply is empty.")
    language = state.metadata["language"]
    if item.criteria:
        return await _judge_criteria(item, text, language, judge)
    if item.needs_judge:
        return await _judge_whole(_judge_prompt(item, text, language, judge))
    if runs_code:
        return await _test_in_sandbox(item, text, finished)
    return await to_thread.run_sync(scores.check, item, text, finished)


def _judge_prompt(item: Item, text: str, language: str, judge: dict[str, Any]) -> JudgePrompt:
    return JudgePrompt(
        template=judge["prompts"][language],
        language=language,
        dimensions=parse_rubric(judge["rubric"]).dimensions(item.category, item.subcategory),
        item=item,
        answer=text,
    )


async def _judge_whole(judge_prompt: JudgePrompt) -> AnswerScore:
    reply = await _ask_judge(judge_prompt)
    if isinstance(reply, AnswerScore):
        return reply
    return AnswerScore(judge_prompt.read(reply).score, reply)


async def _judge_criteria(
    item: Item, text: str, language: str, judge: dict[str, Any]
) -> AnswerScore:
    if not possible_points(item.criteria):
        return _unscored("None of the item's criteria has positive points.")
    template = judge["criterion_prompts"][language]
    met = []
    lines = []
    for criterion in item.criteria:
        prompt = CriterionPrompt(template, language, item, criterion["text"], text)
        reply = await _ask_judge(prompt)
        if isinstance(reply, AnswerScore):
            return reply
        verdict = prompt.read(reply)
        met.append(verdict["met"])
        lines.append(f"{'Met' if met[-1] else 'Not met'}: {as_line(criterion)} {verdict['reason']}")
    return AnswerScore(score_of(item.criteria, met), "\n".join(lines))


async def _ask_judge(judge_prompt: JudgePrompt | CriterionPrompt) -> str | AnswerScore:
    """A reply that the prompt can read, or else why the answer is unscored."""
    if _GRADER not in model_roles():
        _warn_once("The model judges itself, and favours itself; add `--model-role grader=JUDGE`.")
    grader = get_model(role=_GRADER)
    config = GenerateConfig(temperature=grader.config.temperature or 0)
    for messages in (
        judge_prompt.messages,
        judge_prompt.messages.with_paragraph(judge_prompt.reminder),
    ):
        prompt = messages.text
        try:
            output = await grader.generate(prompt, config=config)
        except Exception as error:
            # Each provider has errors of its own, and none is the doing of the judged model.
            return _unscored(f"The judge failed: {error}")
        # The last verdict counts, and a reply that was cut off may not have reached it.
        if not output.choices or output.stop_reason in (*_CUT_OFF, "content_filter"):
            return _unscored("The judge's reply was cut off or filtered.")
        reply = scores.without_reasoning(output.completion, prompt)
        with suppress(Unreadable):
            judge_prompt.read(reply)
            return reply
    return _unscored("The judge gave a verdict that cannot be read.")


def _has_sandbox() -> bool:
    try:
        sandbox()
    except ProcessLookupError:
        return False
    return True


async def _test_in_sandbox(item: Item, text: str, finished: bool) -> AnswerScore:
    """The whole check runs in there, so it finds the sandbox's own Python and Java."""
    request = json.dumps({"item": item.as_dict(), "answer": text, "finished": finished})
    python = sys.executable if await _is_this_machine() else "python3"
    await sandbox().write_file("scoring.zip", _zipped_package())
    ran = await sandbox().exec([python, "-m", "zipfile", "-e", "scoring.zip", "."])
    if ran.success:
        command = [python, "-m", unconfined.__name__]
        ran = await sandbox().exec(command, input=request, timeout=_SANDBOX_SECONDS)
    if not ran.success:
        return _unscored(f"The sandbox could not run the check: {ran.stderr[-500:]}")
    result = AnswerScore(**json.loads(ran.stdout))
    if result.score is None:
        return _unscored(result.reason)
    return result


async def _is_this_machine() -> bool:
    """As Inspect's `local` sandbox is. There, `python3` may not be the one with the libraries."""
    return bool((await sandbox().exec(["test", "-f", __file__])).success)


@cache
def _zipped_package() -> bytes:
    """As one file, since each file that is written takes a call to Docker."""
    package = Path(__file__).parents[__name__.count(".") - 1]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for path in package.rglob("*"):
            if "__pycache__" not in path.parts:
                archive.write(path, path.relative_to(package.parent))
    return packed.getvalue()


def _unscored(reason: str) -> AnswerScore:
    _warn_once(f"Unscored: {reason}")
    return AnswerScore(None, reason)


@cache
def _warn_once(message: str) -> None:
    logger.warning(message)
