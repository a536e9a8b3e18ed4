"""Which releases are evaluated and exported with AlignBench's settings."""

import json

from curation.built_in_taxonomies import ALIGNBENCH, categories_of, is_based_on
from exports.models import Release


def follows_alignbench(release: Release) -> bool:
    """It goes by the release's own taxonomy, so a later edit makes no answer be paid for again."""
    if release.project.keeps_alignbench_settings:
        return True
    taxonomy = json.loads(release.header)["taxonomy"]["categories"]
    if taxonomy:
        return is_based_on(ALIGNBENCH, (category["name"] for category in taxonomy))
    # With no taxonomy the items' labels are the categories, as when AlignBench itself is adopted.
    labels = set(release.record["categories"]) - {""}
    return 2 * len(labels & categories_of(ALIGNBENCH)) > len(labels)
