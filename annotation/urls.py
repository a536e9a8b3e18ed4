from django.urls import include, path

from annotation.editing import views as editing
from annotation.models import TaskKind
from annotation.routing import views as routing
from annotation.tasks import views as tasks

_PROJECT = [
    path("ingest/run/", routing.run_page, name="run"),
    path("route/", routing.route_page, name="route"),
    path("queries/<int:id>/edit/", editing.edit, name="edit_query"),
    path("findings/<int:id>/replace/", editing.replace, name="replace_finding"),
    *(path(f"{kind}/", tasks.queue, {"kind": kind}, name=kind.value) for kind in TaskKind),
    *(
        path(f"{kind}/<int:id>/", tasks.editor, {"kind": kind}, name=f"{kind}_task")
        for kind in TaskKind
    ),
    path("tasks/<int:id>/skip/", tasks.skip, name="skip_task"),
]

urlpatterns = [path("p/<str:slug>/", include(_PROJECT))]
