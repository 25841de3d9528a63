"""Reading tune(...), and the catalogue's spaces."""

import re
from pathlib import Path

import pytest

from bridge import InputError
from bridge.learners.catalogue.lookup import BENCHMARK_IDS, catalogue, resolve, resolve_all
from bridge.learners.catalogue.spaces import NOTHING_TO_TUNE, SPACES
from bridge.learners.options import merged, parse_options
from bridge.learners.tuning.grid import is_tuned, settings_of
from bridge.learners.tuning.search import spec_or_search
from tests.tables import blobs


def grid(text, engine="r", n_inputs=30):
    return [(each.values, each.options) for each in settings_of(parse_options(text, engine), n_inputs)]


def test_several_options_make_a_grid_in_the_order_written():
    assert [options for _, options in grid("a=tune(2, 1), n=5, b=tune(TRUE, 'x,y')")] == [
        {"a": a, "n": 5, "b": b} for a in (2, 1) for b in (True, "x,y")
    ]


@pytest.mark.parametrize(
    ("text", "engine", "values", "options"),
    [
        ("w=c(yes=tune(1, 5), no=1)", "r", {"w[yes]": "5"}, {"w": {"yes": 5, "no": 1}}),
        ('w={"a b": tune(1, 5)}', "python", {"w[a b]": "5"}, {"w": {"a b": 5}}),
        ("h=tune([9], [4, 2])", "h2o", {"h": "[4, 2]"}, {"h": [4, 2]}),
        ("h=c(tune(1, 2), tune(3, 4))", "r", {"h#1": "2", "h#2": "4"}, {"h": [2, 4]}),
        ("m=tune(inputs^0.5), s=tune(inputs^-1)", "r", {"m": "5", "s": "0.0333"}, {"m": 5, "s": 0.0333}),
        ("-U tune(True, False) -M 2", "weka", {"U": "False"}, "-U=off -M 2"),
        ('-K "a.B -G tune(1, 2)"', "weka", {"G": "2"}, '-K "a.B -G 2"'),
        ('-K tune("a.B", "a.C -E 2")', "weka", {"K": "a.C -E 2"}, '-K "a.C -E 2"'),
        ("-W a.B -- -L tune(3, -1)", "weka", {"L": "-1"}, "-W a.B -- -L -1"),
    ],
)
def test_the_last_candidate(text, engine, values, options):
    assert grid(text, engine)[-1] == (values, options)


def test_merging_weka_options_leaves_a_tune_whole():
    given = '-K tune("a.B -G 1", "a.C")'
    assert merged("-M -C tune(1, 2) -K a.D", given) == f"-M -C tune(1, 2) {given}"


def test_a_pools_member_tunes_itself():
    assert not is_tuned(parse_options('pool=["RF(mtry=tune(1, 2))", LDA]', "python"))


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        ("RF(mtyr=tune(2, 4))", "mtyr"),
        ("RF(mtry=tune(2, many))", "mtry"),
        ("RF(mtry=tune())", "List the values"),
        ("RF(mtry=tune(1, tune(2)))", "List the values"),
        ("RF(mtry=tune(2, 4)", "closing parenthesis"),
        ("J48(-C tune(0.1, high))", "high"),
        ("J48(-Z tune(1, 2))", "-Z"),
        ("J48(tune(1, 2))", "must follow a flag"),
        ("py:sklearn.svm.SVC(C=tune(1, -1))", "'C' parameter"),
        ("py:sklearn.svm.SVC(c=tune(1, 2))", "'c'"),
        ("RF(a=tune(1,2,3,4,5), b=tune(1,2,3,4,5), c=tune(1,2,3,4,5))", "125 combinations.*limit is 100"),
        ("tuned:LDA", "no option worth tuning"),
        ("tuned:ensemble", "already tunes itself"),
        ("tuned:k-NN(-K 3)", "nothing left to tune"),
        ("tuned:mlr:classif.rpart", "takes a catalogue id"),
        ("tuned:RFF", "Did you mean RF"),
    ],
)
def test_a_mistake_stops_before_any_fit(learner, message):
    with pytest.raises(InputError, match=message):
        resolve(learner)


def test_every_learner_has_a_space_or_a_reason_for_none():
    assert sorted([*SPACES, *NOTHING_TO_TUNE]) == sorted(row.id for row in catalogue())


@pytest.mark.parametrize("name", SPACES)
def test_each_runtime_takes_its_space(name):
    inputs, _ = blobs(columns=9)
    for protocol in ("paper", "sound"):
        assert len(spec_or_search(resolve(f"tuned:{name}"), protocol, ("a", "b"), inputs).specs) > 1


def test_a_space_follows_the_number_of_inputs_and_gives_way_to_options():
    def tried(n_inputs):
        search = spec_or_search(resolve("tuned:RF(nodesize=3)"), "sound", "ab", blobs(columns=n_inputs)[0])
        return [spec.options for spec in search.specs]

    assert tried(81) == [{"mtry": mtry, "nodesize": 3} for mtry in (9, 3, 27)]
    assert tried(2) == [{"mtry": 1, "nodesize": 3}]


def test_a_tuned_learner_is_what_its_candidates_are():
    port, own = resolve("Tree=tuned:CART"), resolve("py:sklearn.svm.SVC(C=tune(1, 2))")
    assert (port.label, port.engines, port.reusable, len(port.members)) == ("Tree (port)", {"weka"}, True, 8)
    assert not own.reusable
    assert resolve("tuned:k-NN").holds_rows


def test_paper_stands_for_the_25():
    assert [each.id for each in resolve_all("Paper,LR")] == [*BENCHMARK_IDS, "LR"]
    tuned = resolve_all("tuned:paper")
    assert [each.id.removeprefix("tuned:") for each in tuned] == list(BENCHMARK_IDS)
    assert [each.id for each in tuned if not each.tuned] == ["LDA"]


def test_the_manual_lists_the_spaces():
    page = (Path(__file__).parents[3] / "docs" / "tuning.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| ([\w, -]+) \| `(.*)` \|$", page, re.MULTILINE)
    listed = {name: space for names, space in rows for name in names.split(", ")}
    assert listed == {name: space for name, space in SPACES.items() if not name.endswith("-py")}
