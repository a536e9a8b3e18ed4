from django.urls import path

from workspace import api
from workspace.doubts import api as doubts

urlpatterns = [
    path("projects/", api.Projects.as_view()),
    path("projects/<str:slug>/status/", api.Status.as_view()),
    path("queries/<int:id>/", api.QueryDetail.as_view()),
    path("projects/<str:slug>/doubts/", doubts.Doubts.as_view()),
    path("queries/<int:id>/clear-doubt/", doubts.ClearDoubt.as_view()),
]
