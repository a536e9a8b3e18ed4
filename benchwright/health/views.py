from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from benchwright.health.diagnosis import diagnose
from benchwright.models import Project
from benchwright.ui.pages import actor_of


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        # Any query will do.
        Project.objects.exists()
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


@never_cache
def status(request: HttpRequest) -> HttpResponse:
    diagnosis = diagnose(actor_of(request))
    context = {"ok": diagnosis["ok"], "version": diagnosis["version"], "checks": diagnosis["signs"]}
    return render(request, "benchwright/status.html", context)
