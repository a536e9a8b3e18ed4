"""Tables of queries, their revisions, and what each stage found."""

from curation.models.answers import Answer, Prompt, Purpose, Screening
from curation.models.dedup import Decision, DedupRules, Overlap, Pair, Vector
from curation.models.difficulty import (
    DifficultyRun,
    FittedJudge,
    PanelVote,
    Rating,
    RecordedVerdict,
    Rule,
)
from curation.models.findings import Finder, Finding
from curation.models.histories import HistoryEntry, StoredHistory, StoredMessage
from curation.models.privacy import Erasure, IntakeRules, Original
from curation.models.queries import Basis, Drop, Origin, Query, Reason, Revision, Stage
from curation.models.sources import Rejection, Side, Source, SourceKind, TemplatePart
from curation.models.tallies import Tally
from curation.models.taxonomy import Category, LabelMapping
from curation.models.topics import Placing, Topic

__all__ = [
    "Answer",
    "Basis",
    "Category",
    "Decision",
    "DedupRules",
    "DifficultyRun",
    "Drop",
    "Erasure",
    "Finder",
    "Finding",
    "FittedJudge",
    "HistoryEntry",
    "IntakeRules",
    "LabelMapping",
    "Origin",
    "Original",
    "Overlap",
    "Pair",
    "PanelVote",
    "Placing",
    "Prompt",
    "Purpose",
    "Query",
    "Rating",
    "Reason",
    "RecordedVerdict",
    "Rejection",
    "Revision",
    "Rule",
    "Screening",
    "Side",
    "Source",
    "SourceKind",
    "Stage",
    "StoredHistory",
    "StoredMessage",
    "Tally",
    "TemplatePart",
    "Topic",
    "Vector",
]
