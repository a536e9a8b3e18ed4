from django.urls import path

from workspace import api

urlpatterns = [
    path("projects/", api.Projects.as_view()),
    path("projects/<str:slug>/status/", api.Status.as_view()),
    path("queries/<int:id>/", api.QueryDetail.as_view()),
]
