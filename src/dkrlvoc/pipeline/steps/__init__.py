"""The work of the scripts that is too long for them. A module for each, so that a job reruns only for its own."""
