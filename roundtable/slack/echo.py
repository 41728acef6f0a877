"""How the bot knows the events that `roundtable doctor --live` causes, so that it can say that they arrived."""

TEXT = "Roundtable is checking itself, and will delete this in a minute."
EMOJI = "stethoscope"
