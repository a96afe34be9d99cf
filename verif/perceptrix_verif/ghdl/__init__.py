"""Scenarios on the VHDL itself: GHDL, driven by cocotb."""

# How the runner and the test inside the simulator find each other.
FOLDER_VARIABLE = "PERCEPTRIX_JOB"
JOB_FILE = "job.pickle"
OUTCOME_FILE = "outcome.pickle"
PROGRESS_MARK = "perceptrix-progress "
