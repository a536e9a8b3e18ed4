from django.db.models import QuerySet
from rest_framework import serializers

from benchwright.api.views import ListView
from curation.models import Screening


class ScreeningSerializer(serializers.ModelSerializer[Screening]):
    class Meta:
        model = Screening
        fields = ["query", "model", "faults", "reason"]


class Screenings(ListView):
    """What the model said of each query."""

    serializer_class = ScreeningSerializer
    queryset = Screening.objects.none()

    def rows(self) -> QuerySet[Screening]:
        return Screening.objects.filter(query__project=self.project).current()
