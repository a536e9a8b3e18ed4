from django.urls import include, path

from annotation.controls import views as controls
from annotation.editing import views as editing
from annotation.evidence import views as evidence
from annotation.library import views as library
from annotation.models import TaskKind
from annotation.routing import views as routing
from annotation.tasks import editor, trying
from annotation.tasks import views as tasks
from annotation.team import views as team
from annotation.team.policy_page import policy_page

_PROJECT = [
    path("queries/<int:id>/edit/", editing.edit, name="edit_query"),
    path("queries/<int:id>/revert/", editing.restore, name="restore_revision"),
    path("queries/<int:id>/comments/", tasks.comment_on_query, name="comment_on_query"),
    path("findings/<int:id>/replace/", editing.replace, name="replace_finding"),
    *(path(f"{kind}/", tasks.queue, {"kind": kind}, name=kind.value) for kind in TaskKind),
    *(
        path(f"{kind}/<int:id>/", editor.editor, {"kind": kind}, name=f"{kind}_task")
        for kind in TaskKind
    ),
    path("tasks/", routing.tasks_page, name="tasks"),
    path("tasks/<int:id>/skip/", tasks.skip, name="skip_task"),
    path("tasks/<int:id>/live/", editor.live, name="live_task"),
    path("tasks/<int:id>/criteria/", trying.grid, name="try_criteria"),
    path("tasks/<int:id>/comments/", tasks.comment_on_task, name="comment_on_task"),
    path("autosaves/<int:id>/discard/", tasks.discard_autosave, name="discard_autosave"),
    path("try/", editing.trial, name="try_item"),
    path("questions/", editing.questions, name="questions"),
    path("snapshots/<int:id>/", evidence.snapshot_page, name="snapshot"),
    path("policy/", policy_page, name="policy"),
    path("progress/", team.progress, name="progress"),
    path("library/", library.library, name="library"),
    path("library/suggest/", library.suggest, name="suggest_passages"),
    path("library/<int:id>/", library.document, name="document"),
    path("library/<int:id>/remove/", library.remove, name="remove_document"),
    path("controls/", controls.controls, name="controls"),
    path("queries/<int:id>/control/", controls.mark, name="mark_control"),
    path("progress/reverify/", team.reverify_page, name="reverify"),
    path("members/", team.members, name="members"),
    path("members/<int:id>/", team.member, name="member"),
    path("members/<int:id>/remove/", team.remove, name="remove_member"),
    path("invitations/<int:id>/revoke/", team.revoke, name="revoke_link"),
]

urlpatterns = [
    path("p/<str:slug>/", include(_PROJECT)),
    path("join/<str:secret>/", team.join, name="join"),
]
