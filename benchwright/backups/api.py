from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from benchwright.api.views import FileView
from benchwright.backups.actions import download_backup


class Backup(FileView):
    @extend_schema(request=None, responses={(200, "application/zip"): bytes})
    def post(self, request: Request) -> FileResponse:
        """Take a backup, for administrators."""
        return download_backup(self.actor)
