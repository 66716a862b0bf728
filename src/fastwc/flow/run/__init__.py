"""How a plan's stages run as tasks."""
