"""Export formats. Each is a module whose `write` puts a `Bundle`'s items into a folder.

Its `CARRIES` names the item's newer fields that its consumer gets. An export warns of the others.
"""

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
    module = import_module(f"{__name__}.{FORMATS[format][1]}")
    module.write(bundle, folder)
    for name in bundle.newer_fields:
        if name in bundle.columns and name not in module.CARRIES:
            bundle.warn("This format's prompts and scores leave out these fields", name)
