"""The Unitree Go2's low-level protocol, from both ends: a back end and a stand-in robot."""
