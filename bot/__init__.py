"""Slack coming in: each listener turns one payload into one event."""
