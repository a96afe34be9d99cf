"""How tables spell a missing cell."""

BLANKS = ("", "?")

# In lower case. "None" and "NA" can be real words, so only a column of numbers takes all of these.
MISSING = (*BLANKS, "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n", "-", "--", ".")
