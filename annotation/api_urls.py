from django.urls import path

from annotation.editing import api as editing
from annotation.routing import api as routing
from annotation.tasks import api as tasks

urlpatterns = [
    path("projects/<str:slug>/run/", routing.Run.as_view()),
    path("projects/<str:slug>/route/", routing.Route.as_view()),
    path("projects/<str:slug>/tasks/", tasks.Tasks.as_view()),
    path("projects/<str:slug>/tasks/next/", tasks.NextTask.as_view()),
    path("findings/<int:id>/replace/", editing.ReplaceFinding.as_view()),
    path("tasks/<int:id>/submit/", tasks.SubmitTask.as_view()),
    path("tasks/<int:id>/skip/", tasks.SkipTask.as_view()),
]
