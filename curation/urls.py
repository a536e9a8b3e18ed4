from django.urls import include, path

from curation.classify import taxonomy_views as taxonomy
from curation.classify import views as classify
from curation.classify.mapping_views import mapping_page
from curation.dedup import views as dedup
from curation.difficulty.stage import share_page
from curation.erasure import views as erasure
from curation.inference import views as inference
from curation.ingest import views as ingest
from curation.privacy import views as privacy
from curation.queries import views as queries
from curation.sources import views as sources
from curation.topics import views as topics

_PROJECT = [
    path("ingest/", ingest.ingest_page, name="ingest"),
    path("ingest/preview/<str:token>/", ingest.preview, name="preview"),
    path("ingest/rules/", privacy.rules_page, name="rules"),
    path("ingest/<int:id>/rejected/", sources.rejections, name="rejections"),
    path("ingest/<int:id>/undo/", sources.undo, name="undo_import"),
    path("ingest/<int:id>/", sources.source_page, name="source"),
    path("queries/", queries.queries, name="queries"),
    path("queries/<int:id>/drop/", queries.drop, name="drop_query"),
    path("queries/<int:id>/restore/", queries.restore, name="restore_query"),
    path("queries/bulk/", queries.bulk, name="bulk"),
    path("queries/<int:id>/original/", privacy.original, name="original"),
    path("queries/<int:id>/erase/", erasure.erase, name="erase"),
    path("privacy/", privacy.privacy, name="privacy"),
    path("privacy/purge/", erasure.purge, name="purge"),
    path("findings/<int:id>/dismiss/", privacy.dismiss, name="dismiss_finding"),
    path("dedup/pairs/<int:id>/", dedup.decide, name="decide_pair"),
    path("dedup/pairs/<int:id>/reopen/", dedup.reopen, name="reopen_pair"),
    path("dedup/clusters/", dedup.clusters_page, name="clusters"),
    path("dedup/clusters/<int:id>/", dedup.cluster_page, name="cluster"),
    path("dedup/overlaps/", dedup.overlaps_page, name="overlaps"),
    path("classify/teach/", classify.labelling_page, name="labelling"),
    path("queries/<int:id>/label/", classify.label, name="label_query"),
    path("classify/labels/", mapping_page, name="map_labels"),
    path("classify/taxonomy/", taxonomy.taxonomy_page, name="taxonomy"),
    path("classify/taxonomy/download/", taxonomy.download, name="download_taxonomy"),
    path("classify/taxonomy/add/", taxonomy.add, name="add_category"),
    path("classify/taxonomy/<int:id>/", taxonomy.edit, name="category"),
    path("classify/taxonomy/<int:id>/add/", taxonomy.add, name="add_subcategory"),
    path("topics/<int:id>/", topics.topic_page, name="topic"),
    path("difficulty/share/", share_page, name="share"),
    path("jobs/<int:id>/remedy/", inference.remedy, name="remedy"),
    path("replies/", inference.replies_page, name="replies"),
    path("prompts/", inference.prompts_page, name="prompts"),
    path("prompts/<str:prompt>/", inference.prompt_page, name="prompt"),
]

urlpatterns = [
    path("p/<str:slug>/", include(_PROJECT)),
]
