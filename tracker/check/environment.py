"""Reads the code that is installed in the project's environment."""

from tracker.check import readers
from tracker.check.project import files
from tracker.check.project.project import Project
from tracker.check.readers.base import Scanned
from tracker.check.readers.python.context import Interest
from tracker.frameworks.torch import BUNDLED_MODULES


def installed(project: Project, wanted: Interest) -> list[Scanned]:
    """The packages in the environment, where `--deps` asks for them."""
    if not project.options.dependencies or not project.site_packages:
        return []
    # A package's use of its own names is upgraded along with it.
    upgraded = {*wanted.modules, *wanted.spellings, *BUNDLED_MODULES}
    tree = files.walk(project.site_packages, use_gitignore=False)
    theirs = [path for path in tree.code if path.relative_to(tree.root).parts[0] not in upgraded]
    return readers.scan(theirs, wanted, only_importers=True)
