import itertools

import pytest

from tests.exports.support import AWKWARD


@pytest.fixture
def export(cli, tmp_path):
    """Export into a new folder. Returns it, and the warnings as one text."""
    counter = itertools.count()

    def run(format, *options, version="1.0"):
        out = tmp_path / f"export {next(counter)}"
        result = cli("export", "p", version, "--out", out, "--format", format, "--json", *options)
        return out, " ".join(result.json["warnings"])

    return run


@pytest.fixture
def awkward(adopt, cli):
    cli(
        "publishing",
        "p",
        "--licence",
        "Our own: 1",
        "--creator",
        "Lab",
        "--url",
        "https://a.example",
    )
    adopt("1.0", *AWKWARD)
