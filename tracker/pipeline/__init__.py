"""From the sources into the store: fetching, ingesting, comparing wheels and deriving."""
