"""A quadruped in MuJoCo, on ground that gives way."""
