"""The user's project: building it, recording a version of it, and laying a version out to play."""
