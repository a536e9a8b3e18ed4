"""Tables of tasks, reviews, comments, autosaves and the team's policy."""

from annotation.models.policy import Policy
from annotation.models.snapshots import Snapshot
from annotation.models.tasks import Review, Skip, Task, TaskKind, TaskState, Verdict
from annotation.models.team import JoinLink
from annotation.models.writing import Autosave, Comment

__all__ = [
    "Autosave",
    "Comment",
    "JoinLink",
    "Policy",
    "Review",
    "Skip",
    "Snapshot",
    "Task",
    "TaskKind",
    "TaskState",
    "Verdict",
]
