"""Keeps a run of the user's code away from the user's files. It knows nothing of what the run is for.

    copy = ProjectCopy(Isolation(), scratch)
    with copy.fresh(variables) as variables:
        subprocess.run([python, *map(copy.inside, words)], cwd=copy.start, env=variables)
    copy.refused, copy.changed()

`files.py` lists and copies the project, `project_copy.py` sets a run up, and `startup/` runs inside it.
"""
