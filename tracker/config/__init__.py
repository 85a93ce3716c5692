"""What the user sets: `sources.yaml`, the environment and cron lines."""
