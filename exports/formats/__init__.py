"""Export formats. Each is a module whose `write` puts a `Bundle`'s items into a folder."""

from importlib import import_module
from pathlib import Path

from exports.formats.bundle import Bundle

# By name: the label, and the module. Some import large libraries, so each is loaded late.
FORMATS = {
    "alignbench": ("AlignBench", "alignbench"),
    "opencompass": ("OpenCompass", "opencompass"),
    "mt-bench": ("MT-Bench", "mt_bench"),
    "inspect": ("Inspect AI", "inspect_ai"),
    "lm-eval": ("lm-evaluation-harness", "lm_eval"),
    "huggingface": ("Hugging Face", "huggingface"),
    "csv": ("CSV", "csv"),
    "xlsx": ("Excel", "xlsx"),
}
DEFAULT_FORMAT = "alignbench"
FORMAT_CHOICES = [(name, label) for name, (label, _module) in FORMATS.items()]


def write(format: str, bundle: Bundle, folder: Path) -> None:
    import_module(f"{__name__}.{FORMATS[format][1]}").write(bundle, folder)
