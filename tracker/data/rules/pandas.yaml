rules:
  - package: pandas
    version: 3.0.0
    title: Copy-on-write is always on, so a write to a column or a slice no longer reaches its table
    effect: silent
    advice: Assign to the table itself, as in `df.loc[rows, "a"] = 0`.
    source: https://pandas.pydata.org/docs/whatsnew/v3.0.0.html

  - package: pandas
    version: 3.0.0
    title: Columns of text get the dtype `str` in place of `object`, and keep their missing values as NaN
    effect: silent
    advice: Look at the code that selects or tests for `object` columns.
    source: https://pandas.pydata.org/docs/whatsnew/v3.0.0.html
