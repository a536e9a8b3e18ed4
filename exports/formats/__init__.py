"""Export formats. Each is a module whose `write` puts a `Bundle`'s items into a folder.

Its `CARRIES` names the item's newer fields that its consumer gets. An export warns of the others.
"""

from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from benchwright.notices import Notice
from exports.formats.bundle import Bundle


class Format(NamedTuple):
    label: str
    # Some import large libraries, so each is imported only when it is used.
    module: str


FORMATS = {
    "alignbench": Format("AlignBench", "alignbench"),
    "opencompass": Format("OpenCompass", "opencompass"),
    "mt-bench": Format("MT-Bench", "mt_bench"),
    "inspect": Format("Inspect AI", "inspect_ai"),
    "lm-eval": Format("lm-evaluation-harness", "lm_eval"),
    "healthbench": Format("HealthBench", "healthbench"),
    "huggingface": Format("Hugging Face", "huggingface"),
    "csv": Format("CSV", "csv"),
    "xlsx": Format("Excel", "xlsx"),
}
DEFAULT_FORMAT = "alignbench"
FORMAT_CHOICES = [(name, format.label) for name, format in FORMATS.items()]


def write(format: str, bundle: Bundle, folder: Path) -> None:
    module = import_module(f"{__name__}.{FORMATS[format].module}")
    module.write(bundle, folder)
    for name in bundle.newer_fields:
        if name in bundle.columns and name not in module.CARRIES:
            bundle.warn(Notice("This format's prompts and scores leave out these fields"), name)
