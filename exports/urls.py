from django.urls import include, path

from exports.adopt import views as adopt
from exports.diff import views as diff
from exports.errata import views as errata
from exports.releases import views as releases
from exports.sets import views as sets

_PROJECT = [
    path("sets/", sets.sets, name="sets"),
    path("sets/<int:id>/", sets.set_page, name="set"),
    path("sets/<int:id>/changes/", sets.set_diff, name="set_diff"),
    path("sets/<int:id>/waive/", sets.waiver, name="waive"),
    path("sets/<int:id>/retire/", sets.retire, name="retire_from_set"),
    path("sets/<int:id>/split/", sets.split, name="split_set"),
    path("sets/<int:id>/items/", sets.change_items, name="change_set"),
    path("sets/<int:id>/delete/", sets.delete, name="delete_set"),
    path("adopt/", adopt.adopt_page, name="adopt"),
    path("releases/", releases.releases, name="releases"),
    path("releases/<str:version>/", releases.release_page, name="release"),
    path("releases/<str:version>/items/", releases.items_page, name="release_items"),
    path("releases/<str:version>/diff/<str:new>/", diff.release_diff, name="diff"),
    path("releases/<str:version>/download/", releases.download, name="download"),
    path("releases/<str:version>/withdraw/", releases.withdraw, name="withdraw"),
    path("errata/", errata.errata, name="errata"),
    path("publishing/", sets.publishing_page, name="publishing"),
]

urlpatterns = [path("p/<str:slug>/", include(_PROJECT))]
