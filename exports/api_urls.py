from django.urls import include, path

from exports.overview import api as overview
from exports.releases import api as releases
from exports.sets import api as sets
from exports.story import api as story

_PROJECT = [
    path("status/", overview.Status.as_view()),
    path("sets/", sets.Sets.as_view()),
    path("releases/", releases.Releases.as_view()),
    path("releases/<str:version>/", releases.ReleaseDetail.as_view()),
    path("releases/<str:version>/items/", releases.ReleaseItems.as_view()),
    path("releases/<str:version>/download/", releases.Download.as_view()),
]

urlpatterns = [
    path("projects/<str:slug>/", include(_PROJECT)),
    path("queries/<int:id>/", story.QueryDetail.as_view()),
    path("sets/<int:id>/", sets.SetDetail.as_view()),
    path("sets/<int:id>/approve/", sets.ApproveSet.as_view()),
    path("sets/<int:id>/items/", sets.SetItems.as_view()),
    path("sets/<int:id>/items/<int:query>/", sets.SetItem.as_view()),
]
