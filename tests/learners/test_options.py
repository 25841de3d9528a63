"""Reading and merging options."""

import pytest

from bridge.engines.command_line import CommandLine
from bridge.errors import InputError
from bridge.learners.options import merged, parse_options, split_list

SEARCH = r'-A "a.Search -A \"a.Distance -D\""'


@pytest.mark.parametrize(
    ("defaults", "given", "expected"),
    [
        ("-M", "-C 1", "-M -C 1"),
        ("-M", "-M -V -1", "-M -V -1"),
        ("-V -1 -R -.5", "-V -2e-3", "-R -.5 -V -2e-3"),
        ("-M", "-M=off -C 2", "-C 2"),
        ("-K 15 -I", "-K=off", "-I"),
        ("-M=off", "-M", "-M"),
        (f"-K 15 {SEARCH}", "-K 3", f"{SEARCH} -K 3"),
        ("-M -C 1", '-K "a.Kernel -C 7 -M"', '-M -C 1 -K "a.Kernel -C 7 -M"'),
        (SEARCH, "-A 'a.Search -S'", r'-A "a.Search -A \"a.Distance -D\" -S"'),
        (SEARCH, r'-A "a.Search -A \"a.Distance -D=off\""', '-A "a.Search -A a.Distance"'),
        (SEARCH, "-A a.Tree", "-A a.Tree"),
        ("-I 5 -W a.J48 -- -M 2 -B", "-- -M 9 -I", "-I 5 -W a.J48 -- -B -M 9 -I"),
        ("-I 5 -W a.J48 -- -M 2", "-I 9", "-W a.J48 -I 9 -- -M 2"),
        ("-I 5 -W a.J48 -- -M 2", "-W a.SMO", "-I 5 -W a.SMO"),
        ("-B a.One -B a.Two -S 1", "-B a.Three -B a.Four", "-S 1 -B a.Three -B a.Four"),
    ],
)
def test_weka_options_merge_by_flag(defaults, given, expected):
    assert str(CommandLine.parse(merged(defaults, given)).in_effect()) == expected


def test_a_flag_stays_off_through_a_second_merge():
    assert CommandLine.parse(merged("-M", merged("-M=off", "-C 2"))).in_effect().words() == ["-C", "2"]


def test_an_open_quote_is_refused():
    with pytest.raises(InputError, match="not closed"):
        merged("-M", '-K "a.Kernel -E 2')


def test_escaped_quotes_do_not_end_a_learner():
    learner = r'k-NN(-A "a.Search -A \"a.Distance -R 1,3)\"")'
    assert split_list(f"{learner},J48") == [learner, "J48"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c(yes=5, no=1)", {"yes": 5, "no": 1}),
        ("c(\"0\"=1, `a, b`=2L, 'x=y'=3, in.situ=-4)", {"0": 1, "a, b": 2, "x=y": 3, "in.situ": -4}),
        ("{yes: 5, 0: 1}", {"yes": 5, 0: 1}),
        ("list(prior=c(.3, .7), split=gini)", {"prior": [0.3, 0.7], "split": "gini"}),
        ("matrix(c(0, 5, 1, 0), nrow=2)", [[0, 1], [5, 0]]),
        ("matrix(c(1, 2, 3, 4, 5, 6), ncol=3, byrow=TRUE)", [[1, 2, 3], [4, 5, 6]]),
        ('{"loss": matrix(c(0, 5, 1, 0), 2)}', {"loss": [[0, 1], [5, 0]]}),
        ("[k-NN, c(1, 2), (3, 4)]", ["k-NN", [1, 2], (3, 4)]),
    ],
)
def test_values_are_read_in_the_notation_of_r_or_python(text, expected):
    assert parse_options(f"a.b={text}", "r") == {"a.b": expected}


@pytest.mark.parametrize(
    "text", ["a=c(yes=5, 1)", "a=c(x=1, x=2)", "a=matrix(c(1, 2, 3), 2)", "a=system('ls')", "a=1, a=2", "5"]
)
def test_unclear_values_are_refused(text):
    with pytest.raises(InputError):
        parse_options(text, "r")
