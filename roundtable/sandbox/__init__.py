"""A local Slack, a scripted model and the page that shows them. The tests use them too."""
