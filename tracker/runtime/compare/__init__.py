"""Runs a user's script in two environments, and finds where the runs diverge.

`mismatches` pairs statements by test, line and count. `assessing`, `documents` and `suites` compare the
outcomes, and `lineage` follows one back to a statement whose inputs agree. torch's operations are paired by
line, name, order and inputs in `pairing`, suspected in `judging`, and run again in `confirming`. Where the
new version draws more or fewer random numbers, that is reported, and it is given the old run's so that the
rest can be compared.

Tracing every call of a suite would more than double its time. So its first two runs watch only the tests' own
code, and the later ones watch all the user's code, but only in the tests that have differed.
"""
