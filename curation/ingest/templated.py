"""What can be told of a new row only once its file's template is known."""

from collections import defaultdict

from benchwright.chunks import chunked, chunked_values
from benchwright.jobs.lease import Lease
from curation.chatter import kind_of_chatter
from curation.language import detect_language
from curation.log_templates.stored import find_templates
from curation.models import Drop, Query, Reason, Stage
from curation.queries.drops import apply_drops


def look_past_templates(lease: Lease) -> None:
    """Give the job's queries the language of the user's words, and drop a mere greeting."""
    templates = find_templates(lease, lease.job.sources.all())
    if not templates:
        return
    new = Query.objects.filter(source_file__job=lease.job, stage=Stage.INGESTED, touched=False)
    for chunk in chunked(chunked_values(new, "revision__question")):
        by_language = defaultdict(list)
        greetings = []
        for pk, question in chunk:
            words = templates.user_words(question)
            if words != question:
                by_language[detect_language(words)].append(pk)
                if kind_of_chatter(words) == Reason.GREETING:
                    greetings.append(pk)
        if not by_language:
            continue
        with lease.commit():
            for language, ids in by_language.items():
                new.filter(pk__in=ids).update(language=language)
            # One that has had a drop is dropped now, or was restored by a person.
            undropped = new.filter(pk__in=greetings, drops=None).values_list("pk", flat=True)
            drops = [Drop(query_id=pk, reason=Reason.GREETING) for pk in undropped]
            apply_drops(drops)
            lease.job.checkpoint["screened"] += len(drops)
