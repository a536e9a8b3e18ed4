from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from benchwright.ui.forms import offer
from benchwright.ui.pages import actor_of, paginate, refusals_on
from curation.queries.naming import CategoryNames
from evaluation.gate.deciding import gate
from evaluation.gate.limits import Limits
from evaluation.leaderboard.tables import Table
from evaluation.leaderboard.views import table_page


class GateForm(forms.Form):
    baseline = forms.ChoiceField(label=_("Baseline"))
    candidate = forms.ChoiceField(label=_("Candidate"))
    max_drop = forms.FloatField(
        label=_("Largest drop, out of 10"), min_value=0, initial=Limits.max_drop
    )


_LABELS = {"scores": _("Scored"), "overall": _("Overall"), "failures": _("Failed answers")}


def _label(name: str, table: Table) -> str:
    category = name.removeprefix("category:")
    if name in _LABELS:
        return str(_LABELS[name])
    return CategoryNames(table.release.project).category(category) or str(_("Uncategorised"))


@table_page("gate")
def gate_page(request: HttpRequest, table: Table) -> dict[str, Any]:
    given = None
    if "candidate" in request.GET:
        given = {"max_drop": Limits.max_drop} | request.GET.dict()
    form = GateForm(given, initial={"candidate": table.models[-1:]})
    for name in ("baseline", "candidate"):
        offer(form, name, ((model, model) for model in table.models))
    if form.is_valid():
        with refusals_on(form):
            result = gate(
                actor_of(request),
                table.release,
                judge=table.key.judge,
                split=table.key.split,
                **form.cleaned_data,
            )
            return {
                "form": form,
                "result": result,
                "checks": [(_label(each["name"], table), each) for each in result["checks"]],
                "page": paginate(request, result["regressed"]),
            }
    return {"form": form}
