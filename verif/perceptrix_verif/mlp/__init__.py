"""The driver, scoreboard and stimulus of the MLP core."""
