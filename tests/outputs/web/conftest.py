import shutil

import pytest
import yaml

from tests.outputs.web.site import tell_story
from tests.project import Project


@pytest.fixture(scope="session")
def told(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("story"))
    tell_story(project)
    return project


@pytest.fixture
def story(told, tmp_path):
    """A copy of the story, whose `web` section a test can set."""
    project = Project(shutil.copytree(told.folder, tmp_path / "story"))
    monitors = yaml.safe_load(project.config.read_text(encoding="utf-8"))["monitors"]

    def set_web(**web):
        project.top = {"web": web}
        project.write(*monitors)

    project.set_web = set_web
    project.alert_id = project.alerts(group="d")[0]["id"]
    return project
