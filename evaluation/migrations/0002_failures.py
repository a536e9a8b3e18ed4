from typing import Any

from django.db import migrations, models

# How the reason ends for which 0.1.0 left a model's own failure unscored. Replies that it could not
# read are left alone: later rules may find an answer in them, when the model is next evaluated.
FAILURES = {
    "gave no usable answer (empty)": "empty",
    "gave no usable answer (cut off)": "cut_off",
    "the reply was cut off before its code ended": "cut_off",
}


def score_failures(apps: Any, schema_editor: Any) -> None:
    Run = apps.get_model("evaluation", "Run")
    for run in Run.objects.select_related("board"):
        unscored = run.results.filter(score=None)
        # A trial judged only its sample, but met the failures of all stored answers.
        if unscored.filter(obstacle="it is not in the sample", answer__isnull=False).exists():
            continue
        for ending, failure in FAILURES.items():
            results = unscored.filter(obstacle__endswith=ending)
            run.failed += results.update(score=0, failure=failure)
        # 0.1.0 also called it cut off if a recorded or submitted reply was nothing but reasoning.
        cut_off = run.results.filter(failure="cut_off")
        cut_off.filter(answer__status="ok").update(failure="no_answer")
        # A language model judges from 1. The builtin scorer and a machine's check start at 0.
        if not run.board.prompt.startswith("scorer"):
            run.results.exclude(failure="").filter(item__revision__kind="open").update(score=1)
        items = run.scored + run.unscored
        run.scored = run.results.exclude(score=None).order_by().values("item").distinct().count()
        run.unscored = items - run.scored
        # A submission's blanks cost it its rank only while they were in no mean.
        if "blank" in run.settings:
            run.settings["blank"] -= run.results.filter(failure="empty").count()
        run.save()


def date_answers(apps: Any, schema_editor: Any) -> None:
    Run = apps.get_model("evaluation", "Run")
    for run in Run.objects.all():
        # What was recorded or submitted had no cap.
        called = run.results.filter(score__isnull=False, answer__max_tokens__gt=0)
        dates = called.aggregate(
            oldest_answer_at=models.Min("answer__created_at"),
            newest_answer_at=models.Max("answer__created_at"),
        )
        Run.objects.filter(pk=run.pk).update(**dates)


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="result",
            name="failure",
            field=models.CharField(
                blank=True, help_text="How the model failed, for the lowest score.", max_length=16
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="failed",
            field=models.PositiveIntegerField(default=0, help_text="The model's own failures."),
        ),
        migrations.AddField(
            model_name="run",
            name="newest_answer_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="oldest_answer_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="result",
            name="obstacle",
            field=models.TextField(blank=True, help_text="Why it is unscored, or failed."),
        ),
        migrations.RunPython(score_failures, migrations.RunPython.noop),
        migrations.RunPython(date_answers, migrations.RunPython.noop),
    ]
