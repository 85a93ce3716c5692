"""All SQL, one module for each subject. The views are public; the tables behind them are not."""
