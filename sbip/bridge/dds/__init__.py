"""DDS, for any robot and for ROS 2: where a peer is, and typed channels to it."""
