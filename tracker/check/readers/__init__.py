"""From a file to its references. One module for each kind of file."""
