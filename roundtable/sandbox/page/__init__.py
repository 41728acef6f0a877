"""The sandbox page: the local Slack's general channel, in a browser."""
