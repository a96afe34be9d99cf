"""Tables as people save them: from bytes to named columns of numbers and words."""
