"""The records that the parts hand to each other, by subject."""
