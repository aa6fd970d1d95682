"""Ground that gives way: its laws, materials, shape and prints."""
