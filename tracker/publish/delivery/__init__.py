"""News for chat and mail: `outbox` queues it, `notices` and `messages` word it, and `sending` sends it."""
