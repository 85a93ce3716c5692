"""Reads the code that is installed in the project's environment."""

from pathlib import Path

from tracker.frameworks.torch import BUNDLED_MODULES
from tracker.usage import readers
from tracker.usage.project.files import Tree
from tracker.usage.project.project import Project
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python.context import ScanFilter


def installed(project: Project, wanted: ScanFilter) -> list[ScannedFile]:
    """The packages in the environment, where `--deps` asks for them."""
    if not project.dependencies:
        return []
    # A package's use of its own names is upgraded along with it.
    upgraded = {*wanted.modules, *wanted.spellings, *BUNDLED_MODULES}
    theirs = {
        path: None
        for tree in project.dependencies
        for path in tree.code
        if _package(tree, path) not in upgraded
    }
    # The project itself is often among the editable installs.
    for path in project.tree.code:
        theirs.pop(path.resolve(), None)
    return readers.scan(list(theirs), wanted, only_importers=True)


def _package(tree: Tree, file: Path) -> str:
    if (tree.root / "__init__.py").exists():
        return tree.root.name
    return file.relative_to(tree.root).parts[0]
