from annotation.routing.route import RouteStage
from benchwright.stages.command import StageCommand


class Command(StageCommand):
    stage = RouteStage()
