"""Getting up, lying down and falling, for any quadruped and around any walking controller."""
