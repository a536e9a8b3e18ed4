from django.http import FileResponse, HttpRequest
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from benchwright.backups.actions import download_backup
from benchwright.ui.pages import actor_of


@require_POST
@never_cache
def download(request: HttpRequest) -> FileResponse:
    return download_backup(actor_of(request))
