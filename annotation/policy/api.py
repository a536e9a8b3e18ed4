from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Policy
from annotation.policy.actions import set_policy
from benchwright.api.fields import NamesField, VerbatimField
from benchwright.api.views import ApiView


class PolicySerializer(serializers.ModelSerializer[Policy]):
    guidelines = VerbatimField(required=False)
    needs_evidence = NamesField()
    blocking = NamesField()
    private_hosts = NamesField()

    class Meta:
        model = Policy
        fields = [
            *("guidelines", "verifiers", "answer_first", "needs_evidence", "blocking"),
            *("model", "fetch", "private_hosts"),
        ]


class PolicyDetail(ApiView):
    serializer_class = PolicySerializer

    def get(self, request: Request, slug: str) -> Response:
        """How the project's references are written and checked."""
        return self.answer(Policy.of(self.project))

    def patch(self, request: Request, slug: str) -> Response:
        """Only an administrator can change `fetch` and `private_hosts`."""
        return self.answer(set_policy(self.actor, self.project, **self.read(PolicySerializer)))
