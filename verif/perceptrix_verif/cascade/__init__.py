"""The cascade's drivers and stimulus, and its side of `verify`."""
