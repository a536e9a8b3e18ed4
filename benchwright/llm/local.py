"""Hugging Face models, causal or seq2seq, run in this process."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from jinja2 import TemplateError

from benchwright import hub
from benchwright.items.messages import Messages
from benchwright.llm.replies import UNSPELLABLE, ChatRequest, Reply, Status, reply_from_text
from benchwright.notices import Notice
from benchwright.text import digest, storable

BATCH_PROMPTS = 32
BATCH_TOKENS = 8192
# A model that sees `<unk>` for more than this share of a question was never really asked it.
MAX_UNREADABLE_SHARE = 0.2


class LocalModel:
    """The same request gets the same answer: decoding is greedy, or seeded by the request."""

    def __init__(self, name: str, max_tokens: int) -> None:
        self._max_tokens = max_tokens
        self._tokenizer, self._model = hub.load(name, lambda cached: _load(name, cached))
        config = self._model.config
        self._seq2seq = bool(config.is_encoder_decoder)
        context = getattr(config, "max_position_embeddings", self._tokenizer.model_max_length)
        self._max_prompt_tokens = context if self._seq2seq else context - max_tokens
        if self._tokenizer.pad_token is None:
            self._tokenizer.pad_token = self._tokenizer.eos_token
        # A causal model continues from the last position, so padding has to go in front.
        self._tokenizer.padding_side = "right" if self._seq2seq else "left"
        ends = self._model.generation_config.eos_token_id
        self._end_tokens = {
            self._tokenizer.eos_token_id,
            *(ends if isinstance(ends, list) else [ends]),
        }
        self._end_tokens.discard(None)

    def answer(self, requests: Sequence[ChatRequest]) -> Iterator[dict[int, Reply]]:
        """Yield the replies a batch at a time, keyed by the request's position."""
        prompts = {index: self._encode(each.messages) for index, each in enumerate(requests)}

        def generate(batch: list[int]) -> dict[int, Reply]:
            replies = self._generate([prompts[i] for i in batch], [requests[i] for i in batch])
            return dict(zip(batch, replies, strict=True))

        refused = {}
        for index, prompt in prompts.items():
            refusal = self._refusal(requests[index].messages.text, prompt)
            if refusal:
                refused[index] = refusal
        if refused:
            yield refused
        batch: list[int] = []
        # Prompts of like length share a batch, so that little of it is padding.
        for index in sorted(prompts.keys() - refused.keys(), key=lambda i: (len(prompts[i]), i)):
            tokens = (len(batch) + 1) * (len(prompts[index]) + self._max_tokens)
            if batch and (len(batch) == BATCH_PROMPTS or tokens > BATCH_TOKENS):
                yield generate(batch)
                batch = []
            batch.append(index)
        if batch:
            yield generate(batch)

    def _encode(self, messages: Messages) -> list[int]:
        if not self._tokenizer.chat_template:
            return list(self._tokenizer(messages.script)["input_ids"])
        try:
            prompt = self._templated(messages)
        except TemplateError:
            # Some templates refuse a system prompt, or two turns of one speaker in a row.
            prompt = self._templated(Messages.from_user(messages.script))
        return list(self._tokenizer(prompt, add_special_tokens=False)["input_ids"])

    def _templated(self, messages: Messages) -> str:
        prompt: str = self._tokenizer.apply_chat_template(
            messages.as_dicts(), add_generation_prompt=True, tokenize=False
        )
        return prompt

    def _refusal(self, question: str, prompt: list[int]) -> Reply | None:
        limit = self._max_prompt_tokens
        if len(prompt) > limit:
            reason = Notice(
                "The prompt has %(count)s tokens, and the model takes %(limit)s.",
                count=len(prompt),
                limit=limit,
            )
            return Reply(Status.TOO_LONG, reason=reason)
        unknown = self._tokenizer.unk_token_id
        if unknown in prompt and self._tokenizer.is_fast:
            encoded = self._tokenizer(question, return_offsets_mapping=True)
            spans = zip(encoded["input_ids"], encoded["offset_mapping"], strict=True)
            lost = sum(end - start for token, (start, end) in spans if token == unknown)
            if lost > MAX_UNREADABLE_SHARE * len(question):
                return Reply(Status.FAILED, reason=UNSPELLABLE)
        return None

    def _generate(self, prompts: list[list[int]], requests: list[ChatRequest]) -> list[Reply]:
        inputs = self._tokenizer.pad({"input_ids": prompts}, return_tensors="pt")
        output = self._model.generate(
            **inputs.to(self._model.device),
            max_new_tokens=self._max_tokens,
            do_sample=False,
            num_beams=1,
            logits_processor=[_Sampler(requests)],
            eos_token_id=sorted(self._end_tokens),
            pad_token_id=self._tokenizer.pad_token_id,
        )
        # A seq2seq output opens with its start token, and a causal one with the prompt.
        start = 1 if self._seq2seq else inputs["input_ids"].shape[1]
        return list(map(self._decode, prompts, output[:, start:].tolist()))

    def _decode(self, prompt: list[int], tokens: list[int]) -> Reply:
        end = next((at for at, token in enumerate(tokens) if token in self._end_tokens), None)
        text = storable(self._tokenizer.decode(tokens[:end], skip_special_tokens=True))
        reply = reply_from_text(text, cut_at=self._max_tokens if end is None else None)
        return replace(reply, input_tokens=len(prompt), output_tokens=len(tokens[:end]))


class _Sampler:
    """Greedy decoding with Gumbel noise is sampling, here with a seed for each row.

    transformers samples a whole batch from one seed, so an answer would depend on its neighbours.
    """

    def __init__(self, requests: Sequence[ChatRequest]) -> None:
        import torch

        self._rows = [
            (row, request.temperature, torch.Generator().manual_seed(_seed_of(request)))
            for row, request in enumerate(requests)
            if request.temperature
        ]

    def __call__(self, tokens: Any, scores: Any) -> Any:
        import torch

        for row, temperature, generator in self._rows:
            noise = torch.empty(scores.shape[1]).exponential_(generator=generator).clamp_(1e-20)
            scores[row] = scores[row] / temperature - noise.log().to(scores.device)
        return scores


def _seed_of(request: ChatRequest) -> int:
    return int(digest(request.messages.compact(), request.sample)[:15], 16)


def check(name: str) -> None:
    """Refuse a model that cannot be found, without loading its weights."""
    hub.load(name, lambda cached: _configuration(name, cached))


def _configuration(name: str, cached: bool) -> Any:
    from transformers import AutoConfig

    return AutoConfig.from_pretrained(name, local_files_only=cached, trust_remote_code=False)


def _load(name: str, cached: bool) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

    options = {"local_files_only": cached, "trust_remote_code": False}
    seq2seq = _configuration(name, cached).is_encoder_decoder
    kind = AutoModelForSeq2SeqLM if seq2seq else AutoModelForCausalLM
    gpu = torch.cuda.is_available()
    # Most processors emulate 16-bit arithmetic, which is far slower than 32-bit.
    model = kind.from_pretrained(name, dtype="auto" if gpu else torch.float32, **options)
    return AutoTokenizer.from_pretrained(name, **options), model.to("cuda" if gpu else "cpu").eval()
