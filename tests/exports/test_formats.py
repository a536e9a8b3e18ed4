import csv
import io
import json
import time
import zipfile

import openpyxl
import pytest
import yaml
from pyarrow import parquet

from exports.formats import FORMATS
from tests.exports.support import AWKWARD, EVIDENCES, MIXED, files_in

pytestmark = pytest.mark.usefixtures("awkward")

QUESTION = AWKWARD[1]["question"]


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def text_in(folder):
    parts = []
    for name, content in files_in(folder).items():
        if name.endswith(".parquet"):
            parts.append(str(parquet.read_table(folder / name).to_pylist()))
        elif name.endswith(".xlsx"):
            parts.append(str(list(openpyxl.load_workbook(folder / name).active.values)))
        else:
            parts.append(content.decode())
    return " ".join(parts).lower()


def test_each_format_gives_the_same_bytes_at_each_door_and_time(export, cli, cora):
    first = {format: export(format)[0] for format in FORMATS}
    # A zip archive counts time in steps of two seconds.
    time.sleep(2)
    for format, out in first.items():
        assert cli("verify", out, "--json").json["items"] == 4
        response = cora.client.get(f"/api/v1/projects/p/releases/1.0/download/?format={format}")
        with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
            zipped = {
                name.removeprefix("p-1.0/"): archive.read(name) for name in archive.namelist()
            }
        assert zipped == files_in(out), format


@pytest.mark.parametrize("format", FORMATS)
def test_references_and_the_private_split_are_left_out_on_request(export, format):
    usual = text_in(export(format)[0])
    hidden = text_in(export(format, "--no-references", "--private")[0])
    assert ("wombat" in usual, "quoll" in usual) == (True, False)
    assert ("wombat" in hidden, "quoll" in hidden) == (False, True)


def test_a_misspelt_option_gives_nothing_away(cora):
    cora.get("projects/p/releases/1.0/download/?reference=false", 400)
    cora.get("projects/p/releases/1.0/download/?format=pdf", 400)
    assert cora.get("projects/p/releases/1.0/export/?format=xlsx&private=true")["items"] == 5
    assert "too long for Excel" in cora.page("/p/p/releases/1.0/?try&format=xlsx")


def test_private_items_are_told_of_in_the_name(cli, cora, adopt, tmp_path):
    def name_of(client, url):
        response = client.get(url)
        # Reading it closes its file.
        response.getvalue()
        return response.headers["Content-Disposition"].split('"')[1]

    api = "/api/v1/projects/p/releases/{}/download/?"
    assert name_of(cora.client, api.format("1.0")) == "p-1.0.zip"
    assert name_of(cora.client, api.format("1.0") + "private=true") == "p-1.0-private.zip"
    page = "/p/p/releases/1.0/download/?format=csv&private=on"
    assert name_of(cora.pages, page) == "p-1.0-csv-private.zip"
    tried = cora.get("projects/p/releases/1.0/export/?private=true")
    assert (tried["archive"], tried["private_items"]) == ("p-1.0-private.zip", 1)

    plain = cli("export", "p", "1.0", "--private", "--out", tmp_path / "plain")
    named = cli("export", "p", "1.0", "--private", "--out", tmp_path / "p-1.0-private")
    assert "p-1.0-private would" in plain.err
    assert "The folder's name" not in named.err
    assert "Private items in them: 1." in (tmp_path / "plain/README.md").read_text("utf-8")

    adopt("2.0", *AWKWARD[:4])
    assert name_of(cora.client, api.format("2.0") + "private=true") == "p-2.0.zip"


def test_each_format_says_what_it_cannot_score(export, adopt, cora):
    adopt("2.0", *MIXED)
    not_valid = "not valid for these kinds of item, which the formats inspect and lm-eval do score"
    expected = {
        **dict.fromkeys(["alignbench", "opencompass", "mt-bench"], f"{not_valid}: short, choice"),
        **dict.fromkeys(["huggingface", "csv", "xlsx"], "has no prompts and no scorer"),
        "inspect": "Inspect tests code only in a sandbox",
        "lm-eval": "it leaves open questions unscored",
        "healthbench": "HealthBench scores by criteria alone",
    }
    assert expected.keys() == FORMATS.keys()
    for format, words in expected.items():
        out, warnings = export(format, version="2.0")
        assert words in warnings
        assert words in (out / "README.md").read_text("utf-8")
        assert words in cora.page(f"/p/p/releases/2.0/?try&format={format}")
        # Users' words are in data files alone.
        generated = [path for path in out.rglob("*") if path.suffix in (".py", ".yaml")]
        assert [path for path in generated if "os.abort" in path.read_text("utf-8")] == []
    warnings = export("mt-bench")[1]
    assert ("scores these splits as one" in warnings, "not valid" in warnings) == (True, False)

    for format in ("inspect", "lm-eval"):
        out, warnings = export(format, "--no-references", version="2.0")
        assert "collects the answers and scores none" in warnings
        samples = (out / "test.jsonl").read_text("utf-8")
        assert [word for word in ("the second", "twice(3)", "便于") if word in samples] == []


@pytest.fixture
def alignbench_settings(project):
    project.keeps_alignbench_settings = True
    project.save()


def test_alignbench_gets_integer_ids_and_a_map(export, cli, alignbench_settings):
    out, warnings = export("alignbench", "--private")
    assert [row["question_id"] for row in lines(out / "p-1.0.jsonl")] == [7, 12, 9, 10, 11]
    assert json.loads((out / "question_ids.json").read_bytes()) == {"12": "a-1"}
    assert cli("verify", out, "--json").json["content_checked"]
    assert "outside its 36, such as: none." in warnings
    assert "are empty: 数学计算" in warnings


def test_opencompass_says_that_it_needs_alignbenchs_taxonomy(export):
    _out, warnings = export("opencompass")
    assert "judges only by AlignBench's taxonomy" in warnings
    assert "empty categories" not in warnings


def test_opencompass(export, alignbench_settings):
    out, warnings = export("opencompass")
    rows = json.loads((out / "p-1.0.json").read_bytes())
    others = {
        "subcategory": "历史",
        "reference": "[1, 'wombat']",
        "question_id": 12,
        "split": "test",
    }
    assert rows[1] == {"question": QUESTION, "capability": "专业能力", "others": others}
    assert "counts these empty categories as 0, and so is too low: 数学计算" in warnings
    assert "outside its 8, such as: math, none." in warnings
    # The card's lines, as they would stand in OpenCompass's configuration.
    card = (out / "README.md").read_text("utf-8").splitlines()
    settings = {"alignbench_datasets": [{}]}
    exec("\n".join(line.strip() for line in card if line.startswith("       datasets")), settings)
    (dataset,) = settings["datasets"]
    assert (out / f"{dataset['name']}.json").exists()
    assert {"path", "alignment_bench_config_path", "alignment_bench_config_name"} <= dataset.keys()


def test_mt_bench(export):
    out, warnings = export("mt-bench")
    question = {"question_id": 7, "category": "math", "turns": ["=1+1"], "split": "test"}
    assert lines(out / "question.jsonl")[0] == question
    reference = {"question_id": 7, "choices": [{"index": 0, "turns": ["wombat"]}]}
    assert lines(out / "reference_answer/gpt-4.jsonl")[0] == reference
    assert "not in: 专业能力, none." in warnings
    assert "leaves the evidence out" in warnings


def test_the_hugging_face_card_has_its_front_matter(export):
    out = export("huggingface")[0]
    front = yaml.safe_load((out / "README.md").read_text("utf-8").split("---\n")[1])
    assert (front["license"], front["license_name"]) == ("other", "our-own-1")
    files = [{"split": split, "path": f"data/{split}.parquet"} for split in ("test", "dev")]
    assert front["configs"] == [{"config_name": "default", "data_files": files}]


def test_a_csv_cell_is_no_formula(export):
    out, warnings = export("csv")
    assert (out / "p-1.0.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (out / "p-1.0.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["question"] for row in rows[:2]] == ["'=1+1", QUESTION]
    assert json.loads(rows[1]["evidences"]) == EVIDENCES
    assert "formula, in the items: 7." in warnings
    assert "Excel, in the items: 9." in warnings


def test_an_xlsx_cell_is_text_and_a_cut_is_told(export):
    out, warnings = export("xlsx")
    rows = list(openpyxl.load_workbook(out / "p-1.0.xlsx").active.iter_rows(min_row=2))
    assert [(row[3].value, row[3].data_type) for row in rows[::2]] == [("=1+1", "s"), ("#N/A", "s")]
    assert rows[2][4].value.endswith("😀 […cut]")
    assert len(rows[2][4].value.encode("utf-16-le")) <= 2 * 32_767
    assert "replaced, in the items: a-1." in warnings
    assert "cut, in the items: 9." in warnings
