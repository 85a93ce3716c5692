"""What is particular to one framework."""
