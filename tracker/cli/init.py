"""`tracker init`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from tracker.cli.common import app, workspace
from tracker.errors import InputError
from tracker.util.text import first_few, plural, printable

_HEADER = """\
# The packages to track. With {}, a package's repository and notes are found from its metadata.
tracker: 1
"""


@app.command()
def init(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The project's folder.")] = Path(),
    sources: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The file to write. [default: PATH/sources.yaml]")
    ] = None,
) -> None:
    """Write a sources.yaml that follows your project's packages.

    It also adds a feed of the changes that affect the project's code. It overwrites nothing.
    """
    import yaml

    from tracker.config import tracked
    from tracker.usage.project import packages, project
    from tracker.usage.project.options import Options

    if not path.is_dir():
        raise InputError(f"{path}: there is no such folder")
    target = sources or path / "sources.yaml"
    if target.exists():
        raise InputError(f"{target} exists already, and was left as it is.")
    with workspace(tracked.shipped(), None) as work:
        names = packages.in_use(project.read([path], work.settings.config, Options()), work.modules)
    if not names:
        raise InputError(
            f"{path}: its code imports no package that it pins or that we know, so nothing is written"
        )
    watch = packages.own_name(path)
    relative = Path(os.path.relpath(path.absolute(), target.absolute().parent)).as_posix()
    settings = {"packages": {name: {} for name in names}, "watches": {watch: {"path": relative}}}
    try:
        with target.open("x", encoding="utf-8") as file:
            file.write(_HEADER + yaml.safe_dump(settings, sort_keys=False, allow_unicode=True))
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}") from error
    typer.echo(printable(f"Wrote {target}, with {plural(len(names), 'package')}: {first_few(names, 12)}."))
    is_found = target.absolute() == Path("sources.yaml").absolute()
    typer.echo(printable(f"Next: tracker run{'' if is_found else f' --sources {target}'}"))
    typer.echo("That makes a folder data/ beside the file, which belongs in your .gitignore.")
    typer.echo(f"The project's own feed is then feeds/watches/{watch}.xml.")
