from django.urls import include, path

from exports.overview import views as overview
from exports.releases import views as releases
from exports.sets import views as sets
from exports.story import views as story

_PROJECT = [
    path("", overview.overview, name="overview"),
    path("queries/<int:id>/", story.story, name="query"),
    path("sets/", sets.sets, name="sets"),
    path("sets/<int:id>/", sets.set_page, name="set"),
    path("sets/<int:id>/approve/", sets.approve, name="approve_set"),
    path("sets/<int:id>/items/<int:query>/remove/", sets.remove, name="remove_from_set"),
    path("sets/<int:id>/items/", sets.add, name="add_to_set"),
    path("releases/", releases.releases, name="releases"),
    path("releases/<str:version>/", releases.release_page, name="release"),
    path("releases/<str:version>/download/", releases.download, name="download"),
]

urlpatterns = [path("p/<str:slug>/", include(_PROJECT))]
