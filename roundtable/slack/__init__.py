"""Slack going out and coming in: the sender, text, cards and payloads."""
