"""Works out which command or class each flag and key is for, and so makes references of them.

A finding is `high` if the command is the package's, or the project's code fills the class from outside. It is
`medium` if only the settings beside it tell the class, if the program may ignore what it does not know,
without the wheels, and for a variable of the environment. A variable that is not named for the package is
`low`. Flags after the project's own script are that script's.
"""
