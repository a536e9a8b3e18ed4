"""The item's fields, its hash and its messages."""

import json

from annotation.tasks.forms import ItemForm
from benchwright.items.content import FIELDS, ItemContent
from curation.models import Revision
from curation.queries.serializers import ItemContentSerializer
from exports.formats.item import Item, describe_hash


def test_each_field_has_a_column_a_widget_and_a_place_in_the_api():
    assert Revision().content == ItemContent()
    assert set(FIELDS) == set(ItemForm().fields)
    assert set(FIELDS) == set(ItemContentSerializer().fields)


def test_version_1_of_the_hash_is_of_these_bytes():
    stored = (
        '{"category":"","evidences":null,"kind":"open","payload":{},"question":"为何？",'
        '"question_id":1,"reference":"","split":"test","subcategory":""}'
    )
    assert Item(question_id=1, question="为何？", null_evidence=True).as_json() == stored
    assert Item.from_json(stored).as_json() == stored
    assert describe_hash([]) == {"hash_version": 1, "hash_fields": list(json.loads(stored))}


def test_verify_asks_for_an_upgrade_to_check_a_newer_hash(adopt, cli, tmp_path):
    adopt("1.0", "Why is the sky blue?")
    cli("export", "p", "1.0", "--out", tmp_path / "out")
    path = tmp_path / "out/manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"hash_version": 1000}))
    assert "from a newer Benchwright" in cli("verify", tmp_path / "out", status=1).err


def test_a_flagged_word_is_not_replaced_in_a_url():
    content = ItemContent(question="Nina?", evidences=[{"url": "/Nina", "quote": "Nina."}])
    changed = content.map_texts(lambda text: text.replace("Nina", "X"))
    assert (changed.question, changed.evidences) == ("X?", [{"url": "/Nina", "quote": "X."}])
