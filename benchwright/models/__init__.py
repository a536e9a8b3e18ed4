"""Tables of accounts, projects, jobs, language models and the audit trail."""

from benchwright.models.accounts import ApiToken, Invitation, SignInAttempt, User
from benchwright.models.audit import AuditEvent, EntryPoint
from benchwright.models.chunks import CallSlots, Chunk, ChunkState, Reservation
from benchwright.models.files import StoredFile
from benchwright.models.jobs import Job, JobState, Worker
from benchwright.models.llm import LanguageModel, Pace
from benchwright.models.projects import Membership, Project, Role

__all__ = [
    "ApiToken",
    "AuditEvent",
    "CallSlots",
    "Chunk",
    "ChunkState",
    "EntryPoint",
    "Invitation",
    "Job",
    "JobState",
    "LanguageModel",
    "Membership",
    "Pace",
    "Project",
    "Reservation",
    "Role",
    "SignInAttempt",
    "StoredFile",
    "User",
    "Worker",
]
