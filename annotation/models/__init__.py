"""Tables of tasks, reviews, comments, autosaves, controls, the library and the team's policy."""

from annotation.models.controls import Control, ControlState
from annotation.models.library import Document, Passage
from annotation.models.policy import Policy
from annotation.models.readings import ClaimReading, UnreadClaim
from annotation.models.snapshots import Snapshot
from annotation.models.tasks import ControlVerdict, Review, Skip, Task, TaskKind, TaskState, Verdict
from annotation.models.team import JoinLink
from annotation.models.trials import CriteriaTrial
from annotation.models.writing import Autosave, Comment

__all__ = [
    "Autosave",
    "ClaimReading",
    "Comment",
    "Control",
    "ControlState",
    "ControlVerdict",
    "CriteriaTrial",
    "Document",
    "JoinLink",
    "Passage",
    "Policy",
    "Review",
    "Skip",
    "Snapshot",
    "Task",
    "TaskKind",
    "TaskState",
    "UnreadClaim",
    "Verdict",
]
