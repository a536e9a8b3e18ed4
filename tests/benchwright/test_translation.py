import polib
from django.conf import settings

CATALOGUE = settings.LOCALE_PATHS[0] / "zh_Hans/LC_MESSAGES/django"


def test_the_compiled_catalogue_is_complete_and_up_to_date():
    source = polib.pofile(f"{CATALOGUE}.po")
    assert source.untranslated_entries() == source.fuzzy_entries() == []
    compiled = {entry.msgid_with_context: entry.msgstr for entry in polib.mofile(f"{CATALOGUE}.mo")}
    assert compiled == {entry.msgid_with_context: entry.msgstr for entry in source}


def test_the_language_can_be_chosen(ann):
    assert "下一步" in ann.page("/language/", {"language": "zh-hans", "next": "/p/p/"})
    assert "Next step" in ann.page("/language/", {"language": "en", "next": "/p/p/"})
