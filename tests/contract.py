"""Holds the replies that the tests get to the OpenAPI schema.

Fuzzing seldom gets past a route's refusals, and these replies do.
"""

import json
import re
from functools import cache

import requests
import schemathesis
from django.test import Client
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer


@cache
def schema():
    described = SchemaGenerator().get_schema(public=True)
    return schemathesis.openapi.from_dict(json.loads(OpenApiJsonRenderer().render(described)))


class ApiClient(Client):
    def request(self, **request):
        response = super().request(**request)
        if response.status_code < 300:
            path = re.sub(r"<\w+:(\w+)>", r"{\1}", f"/{response.resolver_match.route}")
            if path in schema().raw_schema["paths"]:
                _check(schema()[path][request["REQUEST_METHOD"]], response)
        return response


def _check(operation, response):
    status = response.status_code
    assert str(status) in operation.definition.raw["responses"], f"{operation.label}: {status}"
    if not response.streaming and response.get("Content-Type") == "application/json":
        sent = requests.Request(operation.method, "http://testserver/").prepare()
        headers = {"Content-Type": ["application/json"]}
        operation.validate_response(
            schemathesis.Response(status, headers, response.content, sent, 0, verify=False)
        )
