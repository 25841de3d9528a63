"""The ports of the benchmark: right ones, and ones with a planted mistake."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit


@dataclass(frozen=True)
class Case:
    """A port of ``original``.

    ``risk`` takes the right port and a table. ``cause`` has the words that the explanation's cause must
    hold, and is empty for a right port. With ``decimals``, the port is a CSV of predictions.
    """

    original: str
    kind: str
    cause: tuple[str, ...] = ()
    risk: Callable = lambda right, table: right(table)
    cut_off: float | None = None
    decimals: int | None = None


def given(**columns):
    """The right port, on a table with these columns changed."""
    return lambda right, table: right(table.assign(**{name: f(table) for name, f in columns.items()}))


def using(**keywords):
    return lambda right, table: right(table, **keywords)


def recoded(column, levels):
    return given(**{column: lambda table: table[column].replace(levels)})


def swapped(first, second):
    return given(**{first: lambda table: table[second], second: lambda table: table[first]})


def coefficient(name, function):
    return using(coefficients=lambda values: values.mask(values.index == name, function(values[name])))


def term(name, function):
    return using(terms={name: function})


ORIGINALS = ("glm", "probit", "terms", "lda", "lda3", "rpart", "forest", "nnet", "logistic", "j48")
RIGHT = [
    *(Case(name, "right") for name in ORIGINALS),
    Case("glm", "right, as a CSV", decimals=15),
    Case("logistic", "right, as a CSV of 8 decimals", decimals=8),
    Case("terms", "right, in single precision", risk=lambda right, table: right(table).astype(np.float32)),
]

# fmt: off
# Written with the diagnosis, which was mended where it missed one.
MISTAKES = [
    Case("glm", "swapped classes", ("swapped classes",), lambda right, t: 1 - right(t)),
    Case("logistic", "swapped classes", ("swapped classes",), lambda right, t: 1 - right(t), decimals=6),
    Case("lda3", "swapped classes", ("swapped classes",), lambda right, t: right(t)[:, [1, 0, 2]]),
    Case("lda", "cut-off", ("cut-off",), cut_off=0.4),
    Case("logistic", "cut-off", ("cut-off",), cut_off=0.3),
    Case("glm", "intercept", ("intercept",), coefficient("(Intercept)", lambda value: 0)),
    Case("lda3", "intercept", ("intercept",), using(log_priors=np.array([-0.3, 0.5, -0.1]))),
    Case("probit", "link", ("link",), using(link=expit)),
    Case("glm", "scale of the logit", ("scale",), using(coefficients=lambda values: 0.9 * values)),
    Case("glm", "unit", ("lwt",), given(lwt=lambda t: t["lwt"] * 0.4536)),
    Case("rpart", "unit", ("glu",), given(glu=lambda t: t["glu"] / 18)),
    Case("nnet", "unit", ("thickness",), given(thickness=lambda t: t["thickness"] / 10)),
    Case("terms", "transform", ("bili",), term("log(bili)", lambda t: t["bili"])),
    Case("terms", "transform", ("bili",), term("log(bili)", lambda t: np.log10(t["bili"])), decimals=8),
    Case("terms", "interaction", ("age", "sex"), coefficient("age:sexm", lambda value: 0)),
    Case("glm", "swapped columns", ("ht", "ui"), swapped("ht", "ui")),
    Case("forest", "swapped columns", ("skin", "bmi"), swapped("skin", "bmi")),
    Case("glm", "swapped levels", ("race",), recoded("race", {"white": "other", "other": "white"})),
    Case("lda", "miscoded level", ("rx",), recoded("rx", {"Lev+5FU": "Lev"})),
    Case("nnet", "miscoded level", ("sex",), given(sex=lambda t: t["sex"] + 1)),
    Case("glm", "reference level", ("race",), term("racewhite", lambda t: t["race"] == "black")),
    Case("j48", "< against <=", ("<=",), using(at_most=np.less)),
    Case("terms", "< against <=", ("protime", "<="),
         term("I(protime >= 11)TRUE", lambda t: t["protime"] > 11)),
    Case("glm", "rounded coefficients", ("rounded",), using(coefficients=lambda values: values.round(2))),
    Case("logistic", "rounded coefficients", ("rounded",), using(decimals=3)),
    Case("logistic", "missing values", ("skin", "missing"), given(skin=lambda t: t["skin"].fillna(0))),
    Case("logistic", "missing values", ("bp", "missing"), given(bp=lambda t: t["bp"].fillna(120)),
         decimals=6),
    Case("lda", "omitted column", ("nodes",), given(nodes=lambda t: 0)),
    Case("glm", "sign", ("age",), coefficient("age", np.negative), decimals=4),
    Case("lda", "capped column", ("nodes",), given(nodes=lambda t: t["nodes"].clip(upper=10))),
]

# Written once the diagnosis was finished. docs/explaining.md counts each one's first run.
LATER_MISTAKES = [
    Case("terms", "unit", ("albumin",), given(albumin=lambda t: t["albumin"] * 10), decimals=5),
    Case("lda3", "unit", ("flipper_length_mm",),
         given(flipper_length_mm=lambda t: t["flipper_length_mm"] / 25.4)),
    Case("j48", "unit", ("ped",), given(ped=lambda t: t["ped"] * 100)),
    Case("terms", "transform", ("bili",), term("log(bili)", lambda t: np.log1p(t["bili"]))),
    Case("terms", "interaction", ("age", "sex"), term("age:sexm", lambda t: t["age"] * (t["sex"] == "f"))),
    Case("terms", "threshold", ("protime",), term("I(protime >= 11)TRUE", lambda t: t["protime"] >= 12)),
    Case("terms", "truncated column", ("age",), given(age=lambda t: np.floor(t["age"]))),
    Case("forest", "truncated column", ("bmi",), given(bmi=lambda t: t["bmi"] // 5 * 5)),
    Case("lda", "dichotomised column", ("nodes",), given(nodes=lambda t: (t["nodes"] > 4) * 1.0)),
    Case("lda", "spelling of levels", ("rx",), given(rx=lambda t: t["rx"].str.upper())),
    Case("lda3", "swapped levels", ("sex",), recoded("sex", {"male": "female", "female": "male"})),
    Case("rpart", "swapped columns", ("bmi", "age"), swapped("bmi", "age")),
    Case("nnet", "standardised column", ("age",), given(age=lambda t: (t["age"] - 52.5) / 16.7)),
    Case("glm", "mistyped coefficient", ("smoke",), coefficient("smokeyes", lambda b: b + 0.09), decimals=4),
    Case("glm", "odds ratio as coefficient", ("ht",), coefficient("ht", np.exp)),
    Case("logistic", "missing values", ("bp", "skin", "bmi", "missing"),
         lambda right, t: right(t.fillna({"bp": 72, "skin": 29, "bmi": 32}))),
    Case("logistic", "link", ("link",), lambda right, t: expit(right(t))),
    Case("forest", "cut-off", ("cut-off",), cut_off=0.35),
    Case("glm", "sorted file", ("order",), lambda right, t: right(t.sort_values("age")), decimals=6),
    Case("glm", "two at once", ("lwt", "race"),
         lambda right, t: right(t.assign(lwt=t["lwt"] / 2.2, race=t["race"].replace("black", "other")))),
    Case("forest", "lost tree", ("tree",), using(count=14)),
    Case("nnet", "activation", ("activation",), using(activation=np.tanh)),
]
# fmt: on
