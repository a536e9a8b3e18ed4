from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from benchwright.command import Result, pick, positive
from benchwright.models import Project
from benchwright.stages.command import StageCommand, add_stage_arguments
from benchwright.text import opening
from curation.classify.forms import LABEL_OPTIONS, add_label_arguments
from curation.log_templates.stored import templates_of
from curation.models import Topic
from curation.topics import actions
from curation.topics.actions import summarise, summary_of
from curation.topics.api import TopicSerializer
from curation.topics.stage import TopicsStage

_SHOWN = 20


class Command(StageCommand):
    help = "Cluster the kept queries by subject, and label or drop a topic."
    stage = TopicsStage()

    def add_arguments(self, parser: ArgumentParser) -> None:
        find, listing, show, label, drop, restore = self.add_verbs(
            parser,
            find="cluster the kept queries afresh",
            list="the topics of the last run",
            show="a topic's most typical queries",
            label="label its queries, but for those that people labelled or worked on",
            drop="drop its queries, but for those that people worked on",
            restore="undo that drop",
        )
        add_stage_arguments(find, self.stage)
        for verb in (listing, show, label, drop, restore):
            verb.add_argument("project", metavar="PROJECT")
        for verb in (show, label, drop, restore):
            verb.add_argument("id", type=positive, metavar="ID")
        add_label_arguments(label)

    def run(self, **options: Any) -> Result:
        project = self.project(options)
        verb = options["verb"]
        if verb == "find":
            result = self.run_stage(self.stage, options)
            return {**result, **self._list(project)}
        if verb == "list":
            return self._list(project)
        topic = actions.find_topic(project, options["id"])
        if verb == "show":
            return self._show(topic)
        if verb == "label":
            done = actions.label_topic(self.actor, topic, **pick(options, *LABEL_OPTIONS))
            self.say(f"Labelled: {done.labelled}. Left as people had them: {done.left_alone}.")
            return asdict(done)
        if verb == "drop":
            count = actions.drop_topic(self.actor, topic)
            self.say(f"Queries dropped: {count}.")
            return {"dropped": count}
        count = actions.restore_topic(self.actor, topic)
        self.say(f"Queries restored: {count}.")
        return {"restored": count}

    def _list(self, project: Project) -> Result:
        summaries = summarise(project)
        rows = [
            (
                *(each.topic.pk, each.kept, ", ".join(each.topic.keywords), each.category),
                _fit(each),
            )
            for each in summaries
        ]
        if rows:
            self.table(["Id", "Kept", "Keywords", "Main category", "Fit"], rows)
        else:
            self.say("There are no topics; `topic find` makes them from the kept queries.")
        return {"topics": TopicSerializer(summaries, many=True).data}  # type: ignore[arg-type]

    def _show(self, topic: Topic) -> Result:
        found = actions.queries_in(topic).values_list("pk", "dropped", "revision__question")
        templates = templates_of(topic.project)
        rows = [(pk, dropped, templates.user_words(text)) for pk, dropped, text in found]
        self.say(f"{', '.join(topic.keywords)}; queries: {len(rows)}.")
        shown = [(pk, dropped or "kept", opening(text)) for pk, dropped, text in rows[:_SHOWN]]
        self.table(["Id", "State", "Question"], shown)
        summary = TopicSerializer(summary_of(topic)).data  # type: ignore[arg-type]
        return {**summary, "queries": [pk for pk, _dropped, _text in rows]}


def _fit(summary: actions.Summary) -> str:
    if not summary.category:
        return ""
    return f"{summary.fit:.0%} (poor)" if summary.poor_fit else f"{summary.fit:.0%}"
