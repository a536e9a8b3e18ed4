from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchwright.api.views import ApiView, ListView
from benchwright.jobs import actions
from benchwright.jobs.registry import describe
from benchwright.jobs.remedy import remedy_job
from benchwright.models import Job


class JobSerializer(serializers.ModelSerializer[Job]):
    project = serializers.CharField(source="project.slug")
    message = serializers.SerializerMethodField()
    seconds_left = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Job
        fields = [
            "id",
            "project",
            "stage",
            "parent",
            "state",
            "message",
            "done",
            "total",
            "seconds_left",
            "result",
            "warnings",
            "error",
            "created_at",
            "finished_at",
        ]

    def get_message(self, job: Job) -> str:
        return describe(job.current_step() if job.is_active else job)


class RemedySerializer(serializers.Serializer[None]):
    retry = serializers.BooleanField(default=False, help_text="Retry failed calls (billed again).")
    budget = serializers.FloatField(
        default=None, allow_null=True, help_text="A new one, which includes what is spent."
    )


class JobView(ApiView):
    serializer_class = JobSerializer


class Jobs(ListView):
    serializer_class = JobSerializer
    queryset = Job.objects.none()
    filterset_fields = ["stage", "state"]

    def rows(self) -> QuerySet[Job]:
        return self.project.jobs.all()


class JobDetail(JobView):
    def get(self, request: Request, id: int) -> Response:
        """Poll this until `state` is done, failed or cancelled."""
        return self.answer(self.find(Job.objects.all()))


class CancelJob(JobView):
    @extend_schema(request=None)
    def post(self, request: Request, id: int) -> Response:
        return self.answer(actions.cancel_job(self.actor, self.find(Job.objects.all())))


class ResumeJob(JobView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, id: int) -> Response:
        return self.answer(actions.resume_job(self.actor, self.find(Job.objects.all())), 202)


class RemedyJob(JobView):
    @extend_schema(request=RemedySerializer, responses={202: JobSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Go on with a retry or a higher budget. A job that is done is followed by a new one."""
        job = self.find(Job.objects.all())
        return self.answer(remedy_job(self.actor, job, **self.read(RemedySerializer)), 202)
