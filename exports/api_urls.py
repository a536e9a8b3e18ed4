from django.urls import URLPattern, URLResolver, include, path

from exports.diff import api as diff
from exports.errata import api as errata
from exports.models import SetEventKind
from exports.releases import api as releases
from exports.sets import api as sets

_RELEASE = [
    path("", releases.ReleaseDetail.as_view()),
    path("items/", releases.ReleaseItems.as_view()),
    path("card/", releases.Card.as_view()),
    path("diff/<str:new>/", diff.ReleaseDiff.as_view()),
    path("export/", releases.TryExport.as_view()),
    path("download/", releases.Download.as_view()),
    path("withdraw/", releases.Withdraw.as_view()),
]
_PROJECT: list[URLPattern | URLResolver] = [
    path("publishing/", sets.PublishingDetail.as_view()),
    path("sets/", sets.Sets.as_view()),
    path("releases/", sets.Releases.as_view()),
    path("releases/<str:version>/", include(_RELEASE)),
    path("errata/", errata.Errata.as_view()),
]
_SET = [
    path("", sets.SetDetail.as_view()),
    path("changes/", sets.SetDiff.as_view()),
    path("comments/", sets.ReviewSet.as_view(kind=SetEventKind.COMMENT)),
    path("approve/", sets.ReviewSet.as_view(kind=SetEventKind.APPROVE)),
    path("request-changes/", sets.ReviewSet.as_view(kind=SetEventKind.REQUEST_CHANGES)),
    path("waive/", sets.Waive.as_view()),
    path("retire/", sets.Retire.as_view()),
    path("items/", sets.SetItems.as_view()),
    path("items/<int:query>/", sets.SetItem.as_view()),
]

urlpatterns = [
    path("projects/<str:slug>/", include(_PROJECT)),
    path("sets/<int:id>/", include(_SET)),
]
