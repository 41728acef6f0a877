"""What the bot and the workers share."""
