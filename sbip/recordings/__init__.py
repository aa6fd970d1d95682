"""What a real robot's sensors recorded: reading it, and calibrating a robot file from it."""
