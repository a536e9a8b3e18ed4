"""What can be told of a new row only once its file's template is known."""

from collections import defaultdict

from benchwright.chunks import chunked, chunked_values
from benchwright.jobs.lease import Lease
from curation.ingest.screening import Filters, screen
from curation.language import detect_language
from curation.log_templates.stored import find_templates
from curation.models import Drop, IntakeRules, Query, Stage
from curation.queries.drops import apply_drops, undo_drops


def look_past_templates(lease: Lease) -> None:
    """Tell the language of the job's queries, and screen them again, by the user's words."""
    templates = find_templates(lease, lease.job.sources.all())
    if not templates:
        return
    rules = IntakeRules.of(lease.project)
    filters = Filters(rules.min_length, rules.max_length, rules.languages)
    new = Query.objects.filter(source_file__job=lease.job, stage=Stage.INGESTED, touched=False)
    for chunk in chunked(chunked_values(new, "revision__question", "dropped")):
        by_language = defaultdict(list)
        changed = {}
        for pk, question, dropped in chunk:
            words = templates.user_words(question)
            if words != question:
                language = detect_language(words)
                by_language[language].append(pk)
                reason = screen(words, language, filters)
                by_whole_text = screen(question, detect_language(question), filters)
                if dropped == by_whole_text != reason:
                    changed[pk] = reason
        if by_language:
            with lease.commit():
                for language, ids in by_language.items():
                    new.filter(pk__in=ids).update(language=language)
                lease.job.checkpoint["screened"] += _change_drops(changed)


def _change_drops(reasons: dict[int, str]) -> int:
    """An empty reason keeps the query. Returns how many more are dropped than before."""
    earlier = Drop.objects.filter(query__in=list(reasons))
    restored = set(earlier.filter(overruled=True).values_list("query", flat=True))
    standing = list(earlier.filter(undone_at=None).values_list("query", flat=True))
    undo_drops(standing)
    drops = [
        Drop(query_id=pk, reason=reason)
        for pk, reason in reasons.items()
        if reason and pk not in restored
    ]
    apply_drops(drops)
    return len(drops) - len(standing)
