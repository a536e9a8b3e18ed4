"""The checks on an item's criteria."""

from collections.abc import Iterator

from django.utils.translation import gettext_lazy as _

from annotation.checks.base import Check, CheckInput
from annotation.checks.text.repeats import repeats_in
from benchwright.items.criteria import is_missed, possible_points
from curation.models import Finding


class CriteriaMissing(Check):
    name = "criteria-missing"
    label = _("This category needs criteria")
    advice = _("Say what a good answer must do.")

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if item.needs_criteria and item.needs_judge and not item.criteria:
            yield self.finding()


class NoPositivePoints(Check):
    name = "no-positive-points"
    label = _("No criterion has positive points")
    advice = _("No answer can be scored until one says what a good answer must do.")
    doubt = 0.5

    def find(self, item: CheckInput) -> Iterator[Finding]:
        if item.criteria and not possible_points(item.criteria):
            yield self.finding()


class ReferenceMisses(Check):
    name = "criterion-fails-reference"
    label = _("The reference fails a criterion")
    advice = _("Mend the criterion, or the reference.")
    doubt = 0.3

    def find(self, item: CheckInput) -> Iterator[Finding]:
        for row in item.grid:
            verdict = row["reference"]
            if verdict and is_missed(row, verdict["met"]):
                yield self.finding(row["text"], verdict["reason"])


class RepeatedCriterion(Check):
    name = "criterion-repeated"
    label = _("A criterion repeats another")
    advice = _("It would count twice. Keep one, and give it the points.")

    def find(self, item: CheckInput) -> Iterator[Finding]:
        for text in repeats_in([each["text"] for each in item.criteria]):
            yield self.finding(text)


class AllMeet(Check):
    name = "criterion-always-met"
    label = _("Every answer meets a criterion")
    advice = _("It does not tell models apart. Make it stricter, or give it fewer points.")

    def find(self, item: CheckInput) -> Iterator[Finding]:
        for row in item.grid:
            verdicts = row["answers"].values()
            if len(verdicts) > 1 and all(verdict and verdict["met"] for verdict in verdicts):
                yield self.finding(row["text"])
