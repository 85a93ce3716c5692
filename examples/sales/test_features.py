import pandas as pd
from features import mean_growth


def test_sales_grow():
    # The shop was closed in the third week.
    sales = pd.Series([100, 104, None, 150, 153])
    growth = mean_growth(sales)
    assert growth > 0
