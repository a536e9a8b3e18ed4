from benchwright.models.accounts import ApiToken, Invitation, User
from benchwright.models.audit import AuditEvent, Door
from benchwright.models.jobs import Job, JobState
from benchwright.models.llm import LanguageModel
from benchwright.models.projects import Membership, Project, Role

__all__ = [
    "ApiToken",
    "AuditEvent",
    "Door",
    "Invitation",
    "Job",
    "JobState",
    "LanguageModel",
    "Membership",
    "Project",
    "Role",
    "User",
]
