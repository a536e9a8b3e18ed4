"""How servers of the chat completions protocol differ."""

from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Preset:
    label: str
    url: str = ""
    # An address under one of these chooses the preset.
    domains: tuple[str, ...] = ()
    cap_field: str = "max_tokens"
    highest_temperature: float = 2
    # Zhipu refuses a temperature of 0, and has a switch for it.
    greedy_switch: bool = False
    # DashScope's `insufficient_quota` means tokens per minute. OpenAI's means money.
    quota_is_a_rate: bool = False
    concurrency: int = 8
    context: int | None = None


GENERIC = Preset("OpenAI-compatible")
PRESETS = {
    "openai": Preset(
        "OpenAI", "https://api.openai.com/v1", ("openai.com",), cap_field="max_completion_tokens"
    ),
    "deepseek": Preset("DeepSeek", "https://api.deepseek.com", ("deepseek.com",)),
    "zhipu": Preset(
        "Zhipu",
        "https://open.bigmodel.cn/api/paas/v4",
        ("bigmodel.cn", "z.ai"),
        highest_temperature=1,
        greedy_switch=True,
    ),
    "dashscope": Preset(
        "DashScope",
        "https://dashscope.aliyuncs.com/compatible-mode/v1",
        ("dashscope.aliyuncs.com", "dashscope-intl.aliyuncs.com"),
        highest_temperature=1.99,
        quota_is_a_rate=True,
    ),
    "moonshot": Preset(
        "Moonshot",
        "https://api.moonshot.cn/v1",
        ("moonshot.cn", "moonshot.ai"),
        cap_field="max_completion_tokens",
        highest_temperature=1,
    ),
    "vllm": Preset("vLLM", concurrency=32),
    # It takes one request at a time, and shortens a long prompt without saying so.
    "ollama": Preset("Ollama", concurrency=1, context=4096),
    "llama.cpp": Preset("llama.cpp", concurrency=4),
}


def preset_for(url: str) -> str:
    """The name of the preset that the address belongs to, if any."""
    host = f".{urlsplit(url).hostname}"
    for name, preset in PRESETS.items():
        if any(host.endswith(f".{domain}") for domain in preset.domains):
            return name
    return ""
