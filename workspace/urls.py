from django.urls import path

from workspace import views

urlpatterns = [
    path("", views.projects, name="projects"),
    path("p/<str:slug>/", views.overview, name="overview"),
    path("p/<str:slug>/queries/<int:id>/", views.query_page, name="query"),
]
