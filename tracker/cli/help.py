"""`--help`: the commands in groups, by who uses them, each with an example."""

from typing import Any

from typer.core import TyperGroup

EXAMPLES = {
    "Follow releases (for subscribers)": {
        "run": "tracker run",
        "serve": "tracker serve --port 8765",
        "init": "tracker init my-project",
        "changes": "tracker changes torch 2.13.0..2.14.1",
    },
    "Check an upgrade (for platform leads)": {
        "check": "tracker check my-project --to pandas==3.0.0 --run pytest",
        "plan": "tracker plan my-project",
        "compare": "tracker compare old-venv new-venv -- train.py",
        "projects": "tracker projects --to torch==2.14.1",
    },
    "Query the history (for analysts)": {
        "search": "tracker search \"module 'torch' has no attribute 'qr'\"",
        "history": "tracker history torch.load",
        "sql": 'tracker sql "SELECT version, title FROM changes LIMIT 5"',
        "browse": "tracker browse",
        "stats": "tracker stats torch",
        "edits": "tracker edits torch",
    },
    "Host the tracker (for whoever runs it)": {
        "status": "tracker status --connect",
        "sync": "tracker sync torch",
        "publish": "tracker publish --base-url https://ml.example/tracker",
        "notify": "tracker notify --test",
        "backup": "tracker backup copy.db",
    },
    "Study one release": {
        "inspect": "tracker inspect numpy 1.26.4..2.0.0",
        "classify": "tracker classify notes.md --package torch",
        "probe": "tracker probe old-venv new-venv",
    },
}
_BY_COMMAND = {name: example for group in EXAMPLES.values() for name, example in group.items()}


class GroupedCommands(TyperGroup):
    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        command = super().get_command(ctx, cmd_name)
        if command and cmd_name in _BY_COMMAND:
            # A paragraph that starts with \b is not wrapped.
            command.epilog = f"\b\nExample: {_BY_COMMAND[cmd_name]}"
        return command

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        column = max(map(len, _BY_COMMAND)) + 2
        for heading, examples in EXAMPLES.items():
            formatter.write(f"\n{heading}:\n")
            for name, example in examples.items():
                summary = self.commands[name].get_short_help_str(formatter.width - column - 2)
                formatter.write(f"  {name:<{column}}{summary}\n")
                formatter.write(f"  {'':<{column}}  $ {example}\n")
