"""The customary ways of writing that a value is missing. "None" is not one of them."""

MISSING = (
    *("", "?", ".", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "NaT", "<NA>"),
    *("NULL", "null", "Null", "\\N", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"),
)
# Missing too, except beside + and ++, where a dash is a negative result.
DASHES = ("-", "--", "---", "–", "—")
# Missing among numbers and in the outcome. Among other words they are categories.
UNKNOWN = ("unknown", "missing", "not done", "not recorded", "not available", "not applicable")
_NO_ANSWER = "|".join(
    (
        *UNKNOWN,
        r"refus(?:ed|al)|declined|(?:(?:refused|declined|prefers? not) to (?:answer|say))",
        r"(?:do|does|did) ?n[o'’]?t (?:know|answer)|dk|not (?:known|sure|asked|answered|stated|ascertained)",
        r"not (?:measured|assessed|reported)|no (?:answer|response|data)|unsure|lost to follow.?up",
    )
)
# A cell or a value label that is one of these, or several: "Don't know/Refused".
NO_ANSWER = rf"(?i)(?:{_NO_ANSWER})(?: ?(?:/|,|or) ?(?:{_NO_ANSWER}))*\.?"
