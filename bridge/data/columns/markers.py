"""The customary ways of writing that a value is missing. "None" is not one of them."""

MISSING = (
    *("", "?", ".", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "NaT", "<NA>"),
    *("NULL", "null", "Null", "\\N", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"),
)
# Missing too, except beside + and ++, where a dash is a negative result.
DASHES = ("-", "--", "---", "–", "—")
# Missing among numbers and in the outcome. Among other words they are categories.
UNKNOWN = ("unknown", "missing", "not done", "not recorded", "not available", "not applicable")
