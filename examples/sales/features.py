"""Features for a model that forecasts a shop's sales."""

import pandas as pd


def mean_growth(sales: pd.Series) -> float:
    """The mean change from one week to the next, in percent."""
    growth = sales.pct_change()
    return round(100 * float(growth.mean()), 1)
