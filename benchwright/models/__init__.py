"""Tables of accounts, projects, jobs, language models and the audit trail."""

from benchwright.models.accounts import ApiToken, Invitation, SignInAttempt, User
from benchwright.models.audit import AuditEvent, EntryPoint
from benchwright.models.files import StoredFile
from benchwright.models.jobs import Job, JobState, Worker
from benchwright.models.llm import LanguageModel, Pace
from benchwright.models.projects import Membership, Project, Role

__all__ = [
    "ApiToken",
    "AuditEvent",
    "EntryPoint",
    "Invitation",
    "Job",
    "JobState",
    "LanguageModel",
    "Membership",
    "Pace",
    "Project",
    "Role",
    "SignInAttempt",
    "StoredFile",
    "User",
    "Worker",
]
