"""How large a table may be. Each limit is checked before the work that it would make slow."""

MAX_BYTES = 2 << 30
MAX_LINES = 10_000_000
MAX_COLUMNS = 10_000  # Also the most inputs, once text columns are spread out
MAX_CELLS = 200_000_000
MAX_CLASSES = 256
MAX_CATEGORIES = 64  # Words of one text column that get an input; rarer ones get none.
