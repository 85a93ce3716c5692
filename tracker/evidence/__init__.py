"""Evidence other than the notes: the index, the wheels, a run and the rules; and how it is merged."""
