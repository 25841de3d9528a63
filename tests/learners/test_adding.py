import subprocess
import zipfile
from os import pathsep
from pathlib import Path

import pytest

from bridge.engines import java
from bridge.engines.toolchain import added
from bridge.engines.workers.pool import POOL
from bridge.errors import InputError
from bridge.learners.catalogue import adding
from bridge.learners.catalogue.lookup import resolve
from tests.tables import answers, run

STAND_INS = Path(__file__).with_name("stand_ins")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CLINBRIDGE_ADDED", str(tmp_path / "added"))
    yield
    POOL.close_idle()


@pytest.fixture(scope="module")
def jar(toolchain, tmp_path_factory):
    """A jar with a class of the original's name, which only guesses the commonest class."""
    folder = tmp_path_factory.mktemp("jar")
    libraries = pathsep.join(map(str, java.weka_jars()))
    subprocess.run(
        [toolchain.javac, "-cp", libraries, "-d", folder, STAND_INS / "SimpleCart.java"], check=True
    )
    with zipfile.ZipFile(folder / "simpleCART.jar", "w") as archive:
        name = "weka/classifiers/trees/SimpleCart.class"
        archive.write(folder / name, name)
    return folder / "simpleCART.jar"


def test_an_added_original_replaces_the_port_and_runs_beside_it(jar, tmp_path):
    ours = run(tmp_path / "run", "CART")
    assert adding.add(jar) == {"CART": "weka.classifiers.trees.SimpleCart"}
    both = run(tmp_path / "run", "CART,CART-port,weka:weka.classifiers.rules.ZeroR")
    original, port, guess = list(answers(both).values())[:3]
    assert original == guess != port == next(iter(answers(ours).values()))
    assert [info.port_of for info in both.learners.values()] == [None, "Weka SimpleCart", None]
    adding.remove_added()
    assert resolve("CART").port_of == "Weka SimpleCart"


def test_a_jar_that_does_not_run_changes_nothing(tmp_path):
    with zipfile.ZipFile(tmp_path / "broken.jar", "w") as archive:
        archive.writestr("weka/classifiers/meta/RotationForest.class", b"not a class")
    with pytest.raises(InputError, match="nothing was added"):
        adding.add(tmp_path / "broken.jar")
    assert added.jars() == []
    assert resolve("RoF").port_of


def test_an_added_deepnet_is_what_mlr_calls(tmp_path):
    assert adding.add(STAND_INS / "deepnet") == {"SAEDNN": "classif.saeDNN"}
    fit = run(tmp_path / "run", "SAEDNN", splits=1).fits[0]
    assert fit.result.test.scores[0].tolist() == [0.25, 0.75]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("CDT", None), "together"), (("LDA", "x"), "one of our Weka ports"), (("cdt", "x.Y"), "no class x.Y")],
)
def test_says_what_is_wrong_with_the_arguments(jar, arguments, message):
    with pytest.raises(InputError, match=message):
        adding.add(jar, *arguments)
