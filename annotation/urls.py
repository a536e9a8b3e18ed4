from django.urls import include, path

from annotation.assigning import views as assigning
from annotation.audit import views as audit
from annotation.comments import views as comments
from annotation.editing import views as editing
from annotation.models import TaskKind
from annotation.policy import views as policy
from annotation.questions import views as questions
from annotation.tasks import editor
from annotation.tasks import views as tasks
from annotation.team import views as team
from annotation.trials import views as trials

_PROJECT = [
    path("queries/<int:id>/edit/", editing.edit, name="edit_query"),
    path("queries/<int:id>/revert/", editing.restore, name="restore_revision"),
    path("queries/<int:id>/comments/", comments.on_query, name="comment_on_query"),
    path("findings/<int:id>/replace/", editing.replace, name="replace_finding"),
    *(path(f"{kind}/", tasks.queue, {"kind": kind}, name=kind.value) for kind in TaskKind),
    *(
        path(f"{kind}/<int:id>/", editor.editor, {"kind": kind}, name=f"{kind}_task")
        for kind in TaskKind
    ),
    path("tasks/", assigning.tasks_page, name="tasks"),
    path("tasks/<int:id>/skip/", tasks.skip, name="skip_task"),
    path("tasks/<int:id>/live/", editor.live, name="live_task"),
    path("tasks/<int:id>/comments/", comments.on_task, name="comment_on_task"),
    path("drafts/<int:id>/discard/", tasks.discard_draft, name="discard_draft"),
    path("try/", trials.trial, name="try_item"),
    path("questions/", questions.questions, name="questions"),
    path("snapshots/<int:id>/", audit.snapshot_page, name="snapshot"),
    path("policy/", policy.policy_page, name="policy"),
    path("progress/", team.progress, name="progress"),
    path("members/", team.members, name="members"),
    path("members/<int:id>/", team.member, name="member"),
    path("members/<int:id>/remove/", team.remove, name="remove_member"),
    path("invitations/<int:id>/revoke/", team.revoke, name="revoke_link"),
]

urlpatterns = [
    path("p/<str:slug>/", include(_PROJECT)),
    path("join/<str:secret>/", team.join, name="join"),
]
