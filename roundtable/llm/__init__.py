"""The port to the models: our own request and reply, the one metered call, and a provider for each API."""
