"""What the settings and command lines of a project mean to each version of its packages."""
