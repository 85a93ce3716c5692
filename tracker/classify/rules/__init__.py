"""Every rule that reads prose for a change's kind and effect. The first rule that matches decides.

Rules see the *shape* of a sentence (see `wording.shape`): lower case, with `§` for a name that
users could write, `¤` for a private one, `an_error` for an exception class, and `#` for a version.
In a pattern, `~` stands for a few words of the same clause.
"""
