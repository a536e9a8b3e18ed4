from django.urls import include, path

from annotation.assigning import api as assigning
from annotation.audit import api as audit
from annotation.autosave import api as autosave
from annotation.comments import api as comments
from annotation.editing import api as editing
from annotation.policy import api as policy
from annotation.questions import api as questions
from annotation.tasks import api as tasks
from annotation.team import api as team
from annotation.trials import api as trials

_PROJECT = [
    path("tasks/", assigning.Tasks.as_view()),
    path("tasks/next/", tasks.NextTask.as_view()),
    path("tasks/queue/", tasks.QueueDetail.as_view()),
    path("tasks/assign/", assigning.AssignTasks.as_view()),
    path("tasks/first/", assigning.PutFirst.as_view()),
    path("try/", trials.TryItem.as_view()),
    path("questions/", questions.Questions.as_view()),
    path("policy/", policy.PolicyDetail.as_view()),
    path("progress/", team.ProgressDetail.as_view()),
    path("members/", team.Members.as_view()),
    path("members/<str:name>/", team.Member.as_view()),
    path("invitations/", team.Invitations.as_view()),
    path("invitations/<int:id>/", team.Invitation.as_view()),
]

urlpatterns = [
    path("projects/<str:slug>/", include(_PROJECT)),
    path("findings/<int:id>/replace/", editing.ReplaceFinding.as_view()),
    path("queries/<int:id>/revert/", editing.RestoreRevision.as_view()),
    path("queries/<int:id>/comments/", comments.QueryComments.as_view()),
    path("queries/<int:id>/evidence/", audit.Evidence.as_view()),
    path("tasks/<int:id>/", tasks.TaskDetail.as_view()),
    path("tasks/<int:id>/draft/", autosave.Draft.as_view(), name="task_draft"),
    path("tasks/<int:id>/check/", tasks.CheckTask.as_view()),
    path("tasks/<int:id>/answer/", tasks.AnswerTask.as_view()),
    path("tasks/<int:id>/submit/", tasks.SubmitTask.as_view()),
    path("tasks/<int:id>/skip/", tasks.SkipTask.as_view()),
    path("tasks/<int:id>/report/", tasks.ReportTask.as_view()),
    path("tasks/<int:id>/comments/", comments.TaskComments.as_view()),
]
