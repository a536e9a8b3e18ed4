"""A small typed client for a Benchwright server. These names are public, and no others."""

from benchwright_client._client import BenchwrightError, Client
from benchwright_client._project import Project

__all__ = ["BenchwrightError", "Client", "Project"]
