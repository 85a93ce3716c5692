"""Reads the code that is installed in the project's environment."""

from pathlib import Path

from tracker.frameworks.torch import BUNDLED_MODULES
from tracker.usage import readers
from tracker.usage.project.files import Tree
from tracker.usage.project.project import Project
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.python.context import ScanFilter
from tracker.util.cache import Cache


def installed(project: Project, scan_filter: ScanFilter, cache: Cache) -> list[ScannedFile]:
    """Reads the packages in the environment, where `--deps` asks for them."""
    # A package's use of its own names is upgraded along with it.
    upgraded = {*scan_filter.modules, *scan_filter.spellings, *BUNDLED_MODULES}
    paths: set[Path] = set()
    for tree in project.dependencies:
        paths.update(path for path in tree.code if _package(tree, path) not in upgraded)
    if not paths:
        return []
    # The project itself is often among the editable installs.
    paths.difference_update(map(Path.resolve, project.tree.code))
    return readers.scan(sorted(paths), scan_filter, cache, only_importers=True)


def _package(tree: Tree, file: Path) -> str:
    if (tree.root / "__init__.py").exists():
        return tree.root.name
    return file.relative_to(tree.root).parts[0]
