from django.urls import include, path

from annotation.controls import api as controls
from annotation.editing import api as editing
from annotation.evidence import api as evidence
from annotation.library import api as library
from annotation.routing import api as routing
from annotation.tasks import api as tasks
from annotation.tasks import trying
from annotation.team import api as team

_PROJECT = [
    path("tasks/", routing.Tasks.as_view()),
    path("tasks/next/", tasks.NextTask.as_view()),
    path("tasks/queue/", tasks.QueueDetail.as_view()),
    path("tasks/feedback/", tasks.OwnFeedback.as_view()),
    path("tasks/assign/", routing.AssignTasks.as_view()),
    path("tasks/first/", routing.PutFirst.as_view()),
    path("try/", editing.TryItem.as_view()),
    path("questions/", editing.Questions.as_view()),
    path("policy/", team.PolicyDetail.as_view()),
    path("progress/", team.ProgressDetail.as_view()),
    path("library/", library.Documents.as_view()),
    path("library/search/", library.Search.as_view()),
    path("controls/", controls.Controls.as_view()),
    path("controls/propose/", controls.ProposeControls.as_view()),
    path("controls/decide/", controls.DecideControls.as_view()),
    path("reverify/", team.Reverify.as_view()),
    path("members/", team.Members.as_view()),
    path("members/<str:name>/", team.Member.as_view()),
    path("invitations/", team.Invitations.as_view()),
    path("invitations/<int:id>/", team.Invitation.as_view()),
]

urlpatterns = [
    path("projects/<str:slug>/", include(_PROJECT)),
    path("findings/<int:id>/replace/", editing.ReplaceFinding.as_view()),
    path("queries/<int:id>/revert/", editing.RestoreRevision.as_view()),
    path("queries/<int:id>/comments/", tasks.QueryComments.as_view()),
    path("queries/<int:id>/evidence/", evidence.Evidence.as_view()),
    path("queries/<int:id>/control/", controls.MarkControl.as_view()),
    path("documents/<int:id>/", library.DocumentDetail.as_view()),
    path("tasks/<int:id>/", tasks.TaskDetail.as_view()),
    path("tasks/<int:id>/draft/", tasks.TaskAutosave.as_view(), name="task_autosave"),
    path("tasks/<int:id>/check/", tasks.CheckTask.as_view()),
    path("tasks/<int:id>/criteria/", trying.TryCriteria.as_view()),
    path("tasks/<int:id>/answer/", tasks.AnswerTask.as_view()),
    path("tasks/<int:id>/submit/", tasks.SubmitTask.as_view()),
    path("tasks/<int:id>/skip/", tasks.SkipTask.as_view()),
    path("tasks/<int:id>/report/", tasks.ReportTask.as_view()),
    path("tasks/<int:id>/comments/", tasks.TaskComments.as_view()),
]
