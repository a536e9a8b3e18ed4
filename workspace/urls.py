from django.urls import path

from workspace import views
from workspace.doubts import views as doubts

urlpatterns = [
    path("", views.projects, name="projects"),
    path("p/<str:slug>/", views.overview, name="overview"),
    path("p/<str:slug>/queries/<int:id>/", views.query_page, name="query"),
    path("p/<str:slug>/doubts/", doubts.doubts, name="doubts"),
    path("p/<str:slug>/queries/<int:id>/clear-doubt/", doubts.clear, name="clear_doubt"),
]
