"""Settings: the environment, config.yaml, and the personas, formats and companies on disk."""
