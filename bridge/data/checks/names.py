"""What a column's name hints at. A hint only lowers the evidence that its cells must give."""

import re
from enum import Enum

_PERSON = r"patient\w*?|paciente|pat|pt|u?sub(?:j|ject)?|participant|person|individual|record|study|case"
_NUMBER = r"id|identifier|no|nr|num|number|nummer|code|key|ref"


class Hint(Enum):
    """Patterns over the lower-case words of a name."""

    PATIENT = (
        rf"\b(?:{_PERSON}) ?(?:{_NUMBER})\b|\bid (?:\w+ )?(?:{_PERSON})$|\b(?:mrn|ssn)\b|^pseudo"
        r"|^(?:id|pid|patient|paciente|subject|participant|person)$"
    )
    PERSON = r"patient|subj|participant|person|mrn"
    ID = rf"\b(?:id|u?uid|identifier|barcode)\b|\w (?:no|nr|number)$|^(?:{_NUMBER}|obs|row|index|unnamed 0)$"
    CODE = r"\b(?:id|code|icd\d*|zip)\b"
    PERSONAL = (
        r"^(?:(?:first|last|given|family|sur|fore|full|patient|nach|vor) ?)?name(?: first| last)?$"
        r"|^(?:initials|(?:pr[eé])?nom)$|\b(?:(?:tele)?phone|e ?mail|address)(?: no| number)?$"
    )
    REMARKS = r"\b(?:notes?|comments?|remarks?|free text)\b"
    DATE = r"\b(?:date|dt|dob|dod|datetime|timestamp|datum|fecha|birthdate)\b"
    AGE = r"\bage\b"
    TIME = r"time|day|week|month|year|\b(?:t|fu|os|[a-z]fs|tt[a-z]|yrs|dur|duration)\d*\b"
    FOLLOW_UP = r"follow|\bsurv|\bfu ?(?:time|days|months|years)|\b(?:time|days|months|years) to\b|censor"

    def in_name(self, name: str) -> bool:
        spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", name).replace("#", " no").lower()
        return bool(re.search(self.value, " ".join(re.findall(r"[^\W_]+", spaced))))
