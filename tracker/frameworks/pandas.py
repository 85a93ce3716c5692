"""What we know of pandas."""

# What a column's name picks from each class. pandas declares no type for it.
ITEMS = {
    "pandas.core.frame.DataFrame": "pandas.Series",
    "pandas.core.groupby.generic.DataFrameGroupBy": "pandas.core.groupby.generic.SeriesGroupBy",
}
# What these attributes are on any object that pandas returns.
ACCESSORS = {
    "str": "pandas.core.strings.accessor.StringMethods",
    "dt": "pandas.core.indexes.accessors.DatetimeProperties",
    "cat": "pandas.core.arrays.categorical.CategoricalAccessor",
}
