"""The results of the cascade paper, for its own learner and for the exact one."""
