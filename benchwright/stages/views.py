"""The page and the API route of a stage."""

from typing import Any, get_type_hints

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.access import Actor
from benchwright.api.schema import schema_of
from benchwright.jobs.api import JobSerializer, JobView
from benchwright.models import JobState, Project
from benchwright.stages.base import BaseStage
from benchwright.stages.options import api_fields, as_sentence, declared_in, options_from
from benchwright.ui.pages import project_page, refusals_on


def stage_urls(stages: list[BaseStage[Any]]) -> list[URLPattern]:
    urls = []
    for stage in stages:
        if stage.page:
            route = f"p/<str:slug>/{stage.page.path}"
            urls.append(path(route, stage_page, {"stage": stage}, name=stage.page.url_name))
        if stage.api_path:
            route = f"api/v1/projects/<str:slug>/{stage.api_path}"
            urls.append(path(route, api_view(stage).as_view()))
    return urls


@project_page()
def stage_page(
    request: HttpRequest, actor: Actor, project: Project, stage: BaseStage[Any]
) -> HttpResponse:
    """What the stage has found, and a form that starts it or previews it."""
    assert stage.page
    form = stage.form(request, project)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        options = options_from(stage.options_class, form.cleaned_data)
        with refusals_on(form):
            if stage.dry_run_help and "dry_run" in request.POST:
                context.update(stage.preview_context(stage.dry_run(actor, project, options)))
            else:
                stage.start(actor, project, options)
                return redirect(stage.page.then or stage.page.url_name, project.slug)
    # Once there is a result, that comes first, unless the visitor has come to use the form.
    has_result = project.jobs.filter(stage=stage.job.name, state=JobState.DONE).exists()
    context["form_leads"] = not has_result or form.is_bound or "retry" in request.GET
    context.update(stage.page_context(request, actor, project))
    return TemplateResponse(request, stage.page.template, context)


def api_view(stage: BaseStage[Any]) -> type[JobView]:
    """A view whose POST starts the stage. Each stage needs a class, to hold its schema."""
    serializer_class = _serializer_class(stage)
    responses: dict[int, Any] = {202: JobSerializer}
    if stage.dry_run_help:
        responses[200] = schema_of(get_type_hints(stage.preview)["return"])

    class StartStage(JobView):
        @extend_schema(
            description=f"{stage.help} {stage.api_help}".strip(),
            request=serializer_class,
            responses=responses,
        )
        def post(self, request: Request, slug: str) -> Response:
            project = self.project
            values = self.read(serializer_class) if serializer_class else {}
            options = options_from(stage.options_class, values)
            if values.get("dry_run"):
                return Response(stage.dry_run(self.actor, project, options))
            return self.answer(stage.start(self.actor, project, options), 202)

    if any(each.option.is_file and each.is_required for each in declared_in(stage.options_class)):
        StartStage.parser_classes = [MultiPartParser]
    return StartStage


def _serializer_class(stage: BaseStage[Any]) -> type[serializers.Serializer[Any]] | None:
    """The schema calls the body of `RouteOptions` a `RouteRequest`. No options, no body."""
    fields = api_fields(stage.options_class)
    if stage.dry_run_help:
        help_text = as_sentence(stage.dry_run_help)
        fields["dry_run"] = serializers.BooleanField(default=False, help_text=help_text)
    if not fields:
        return None
    name = stage.options_class.__name__.removesuffix("Options")
    return type(f"{name}Serializer", (serializers.Serializer,), fields)
