from django.urls import include, path

from curation import screen
from curation.classify import api as classify
from curation.dedup import api as dedup
from curation.erasure import api as erasure
from curation.inference import api as inference
from curation.privacy import api as privacy
from curation.queries import api as queries
from curation.sources import api as sources
from curation.topics import api as topics

_PROJECT = [
    path("sources/", sources.Sources.as_view()),
    path("queries/", queries.Queries.as_view()),
    path("queries/drop/", queries.DropQueries.as_view()),
    path("queries/restore/", queries.RestoreQueries.as_view()),
    path("rules/", privacy.Rules.as_view()),
    path("purge/", erasure.Purge.as_view()),
    path("findings/", privacy.Findings.as_view()),
    path("pairs/", dedup.Pairs.as_view()),
    path("pairs/agreement/", dedup.Agreement.as_view()),
    path("queries/split/", dedup.SplitCluster.as_view()),
    path("overlaps/", dedup.Overlaps.as_view()),
    path("queries/unsure/", classify.Unsure.as_view()),
    path("queries/label/", classify.LabelQueries.as_view()),
    path("taxonomy/", classify.Taxonomy.as_view()),
    path("taxonomy/map/", classify.MapLabels.as_view()),
    path("taxonomy/rename/", classify.RenameCategory.as_view()),
    path("topics/", topics.Topics.as_view()),
    path("screenings/", screen.Screenings.as_view()),
    path("failures/", inference.Failures.as_view()),
    path("spending/", inference.Spending.as_view()),
    path("prompts/", inference.Prompts.as_view()),
    path("prompts/<str:prompt>/", inference.PromptDetail.as_view()),
]

urlpatterns = [
    path("projects/<str:slug>/", include(_PROJECT)),
    path("sources/<int:id>/rejections/", sources.Rejections.as_view()),
    path("queries/<int:id>/drop/", queries.DropQuery.as_view()),
    path("queries/<int:id>/restore/", queries.RestoreQuery.as_view()),
    path("sources/<int:id>/rejections/download/", sources.DownloadRejections.as_view()),
    path("sources/<int:id>/undo/", sources.UndoImport.as_view()),
    path("queries/<int:id>/original/", privacy.QueryOriginal.as_view()),
    path("queries/<int:id>/erase/", erasure.EraseQuery.as_view()),
    path("findings/<int:id>/dismiss/", privacy.DismissFinding.as_view()),
    path("pairs/<int:id>/decide/", dedup.DecidePair.as_view()),
    path("pairs/<int:id>/reopen/", dedup.ReopenPair.as_view()),
    path("queries/<int:id>/keep/", dedup.LeadCluster.as_view()),
    path("topics/<int:id>/label/", topics.LabelTopic.as_view()),
    path("topics/<int:id>/drop/", topics.DropTopic.as_view()),
    path("topics/<int:id>/restore/", topics.RestoreTopic.as_view()),
]
