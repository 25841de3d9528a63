import gzip
import re

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow

from bridge.data.cohort import DataOptions, read_table
from bridge.data.files import readers, table
from bridge.errors import InputError
from tests.data.samples import assert_holds, load, patients, written

FRAME = patients()
CSV = FRAME.to_csv(index=False)
HEADER, *LINES = CSV.splitlines()
BODY = "\n".join(LINES) + "\n"

SPELLINGS = {
    "plain": CSV,
    "semicolons": FRAME.to_csv(index=False, sep=";", decimal=","),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "sep line": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "windows lines": CSV.replace("\n", "\r\n"),
    "mac lines": CSV.replace("\n", "\r"),
    "title": "Cohort of 2024, all sites\nTarget:,outcome\n\n" + CSV,
    "padded title": "Cohort,,,\n,,,\n" + CSV + ",,,\n",
    "two header rows": "Baseline,,,Follow-up\n" + CSV,
    "units row": f"{HEADER}\nyears,kg/m²,,\n{BODY}",
    "dashes for units": f"{HEADER}\n-,-,,\n{BODY}",
    "empty rows": CSV.replace("\n", "\n\n"),
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "spaces": CSV.replace(",", " ,\u00a0"),
    "spaces before quotes": FRAME.to_csv(index=False, quoting=2).replace(",", ", "),
    "total": CSV + "Total,1620.5,,\n",
    "code fence": "```csv\n" + CSV + "```\n",
    "footer": CSV + "\nExported on Monday\n",
    "padded footer": CSV + ",,,\nExported on Monday,,,\n",
    "line break in a cell": CSV.replace("Beta blocker", '"Beta\nblocker"'),
    "row names": FRAME.to_csv(),
    "case": CSV.replace("yes", "YES", 3).replace("None", "none.", 1).replace("no\n", "N\n", 2),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_ordinary_text_files_give_the_same_table(name, tmp_path):
    dataset = load(written(tmp_path, SPELLINGS[name])).dataset
    assert_holds(dataset, FRAME)
    assert list(dataset.rows) == list(range(60))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, tmp_path):
    assert_holds(load(written(tmp_path, CSV, encoding=encoding)).dataset, FRAME)


def test_another_encoding_is_named(tmp_path):
    path = written(tmp_path, CSV, encoding="utf-16-le")
    with pytest.raises(InputError, match="--encoding"):
        load(path)
    assert_holds(load(path, encoding="utf-16-le").dataset, FRAME)
    with pytest.raises(InputError, match="--encoding"):
        load(path, encoding="klingon")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\n\n", "is empty"),
        (HEADER, "no data rows"),
        (CSV + CSV, "header is repeated at line 62"),
        (CSV.replace("therapy", "outcome"), "repeats 'outcome', in columns 3 and 4"),
        (f"{HEADER}\n50,27,5,None,no\n{BODY}", "line 2: 5 cells"),
        (f"{HEADER}\n\n50,None,no\n{BODY}", "line 3: 3 cells"),
        (f'{HEADER}\n50,27,None,"no\n{BODY}', "line 2: a quotation mark"),
        (f'{HEADER}\n50,27,"None,no\n50,27,"None,no\n{BODY}', "line 2: a quotation mark"),
        (f"Title\n{HEADER}\n\n50,high,None,no\n{BODY}", r"'high' \(line 4\).*--missing"),
        (f"{HEADER}\n50,1e40,None,no\n{BODY}", r"'1e40' \(line 2\), beyond"),
        (f"{HEADER}\n50,inf,None,no\n{BODY}", r"'inf' \(line 2\)"),
        (f"{HEADER}\n50,None,None,no\n{BODY}", r"'None' \(line 2\)"),
    ],
    ids=lambda value: "" if len(value) > 50 else value,
)
def test_faults_are_named(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load(written(tmp_path, text))


@pytest.mark.parametrize(
    "name", ["a.xlsx", "a.sav", "a.dta", "a.sas7bdat", "a.parquet", "a.csv.gz", "a.arff"]
)
def test_a_file_of_another_format_is_refused_by_name(name, tmp_path):
    with pytest.raises(InputError, match=re.escape(name)):
        load(written(tmp_path, CSV, name))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="Cannot open"):
        load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("limit", "word"), [("MAX_ROWS", "rows"), ("MAX_COLUMNS", "columns"), ("MAX_CELLS", "cells")]
)
def test_limits(limit, word, tmp_path, monkeypatch):
    monkeypatch.setattr(table, limit, 3)
    for source in (FRAME, written(tmp_path, CSV)):
        with pytest.raises(InputError, match=f"{word}, and the limit is 3"):
            load(source)


def test_compressed_text_counts_at_its_full_size(tmp_path, monkeypatch):
    path = tmp_path / "cohort.csv.gz"
    path.write_bytes(gzip.compress(CSV.encode()))
    assert load(path).dataset.name == "cohort"
    monkeypatch.setattr(readers, "MAX_BYTES", len(CSV) - 1)
    with pytest.raises(InputError, match="larger than the limit"):
        load(path)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), (",", ",")]),
)
def test_numbers_come_back_exactly(tmp_path_factory, values, marks):
    frame = pd.DataFrame({"x": [*values, 0.5], "y": 1.0})
    path = written(tmp_path_factory.getbasetemp(), frame.to_csv(index=False, sep=marks[0], decimal=marks[1]))
    assert list(read_table(path)["x"]) == [*values, 0.5]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x;y\n5.700;1,5\n980;2\n", [5700, 980]),
        ("x;y\n5.700;1.5\n980;2\n", [5.7, 980]),
        ("x;y\n5,700;1,5\n980;2\n", [5.7, 980]),
        ('x,y\n"5,700",1.5\n980,2\n', [5700, 980]),
        ("x,y\n5.700,1\n980,2\n", [5.7, 980]),
        ("x;y\n1.234,5;1\n1 000;2\n", [1234.5, 1000]),
        ("x,y\n45%,1\n−7.5 %,2\n", [45, -7.5]),
        ("x,y\n?,1\nNA,1\n-,1\nunknown,1\n1e3,2\n", [np.nan] * 4 + [1000]),
    ],
)
def test_marks_are_settled_by_the_file(text, expected, tmp_path):
    np.testing.assert_array_equal(read_table(written(tmp_path, text))["x"], expected)


@pytest.mark.parametrize(("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_a_mark_in_doubt_is_asked_about(cell, point, comma, tmp_path):
    path = written(tmp_path, f"x;y\n{cell};1\n5;2\n")
    with pytest.raises(InputError, match=r"\(line 2\).*--decimal"):
        read_table(path)
    assert [read_table(path, DataOptions(decimal=mark))["x"][0] for mark in ".,"] == [point, comma]


def test_a_table_of_scores_loses_its_row_of_means_and_says_so(tmp_path):
    scores = read_table(written(tmp_path, ";RF;GLM\nwdbc;0,99;0,98\npima;0,83;\nMean;0,91;0,98\n"))
    assert scores.iloc[:, 0].tolist() == ["wdbc", "pima"]
    np.testing.assert_array_equal(scores[["RF", "GLM"]], [[0.99, 0.98], [0.83, np.nan]])
    assert scores.attrs["notes"] == ["Ignored line 4, which holds a summary."]


def test_a_workbooks_table_is_found_among_notes_and_a_dictionary(tmp_path):
    path = tmp_path / "cohort.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"variable": FRAME.columns, "meaning": "words"}).to_excel(
            book, sheet_name="Key", index=False
        )
        FRAME.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)
        book.sheets["Data"]["B2"] = "Our cohort"
    assert_holds(load(path).dataset, FRAME)


@pytest.mark.parametrize(("name", "engine"), [("cohort.xlsx", "openpyxl"), ("cohort.ods", "odf")])
def test_several_tables_need_a_choice(name, engine, tmp_path):
    path = tmp_path / name
    with pd.ExcelWriter(path, engine=engine) as book:
        patients(seed=1).to_excel(book, sheet_name="2023", index=False)
        FRAME.to_excel(book, sheet_name="Later", index=False)
    with pytest.raises(InputError, match=r"'2023', 'Later'.*--sheet"):
        load(path)
    for sheet in ("later", "2"):
        assert_holds(load(path, sheet=sheet).dataset, FRAME)


def test_merged_cells_of_an_opendocument_sheet_fill_their_rows(tmp_path):
    def cell(text, **spans):
        return TableCell(valuetype="string", stringvalue=text, **spans)

    book = OpenDocumentSpreadsheet()
    for name, merged in (("Other", 3), ("Visits", 2)):
        sheet = Table(name=name, parent=book.spreadsheet)
        TableCell(parent=TableRow(numberrowsrepeated=3, parent=sheet))
        for cells in (
            [cell("ward"), cell("sex")],
            [cell("east"), cell("F", numberrowsspanned=merged)],
            [cell("west"), CoveredTableCell()],
            [cell("east"), TableCell()],
            [cell("west"), cell("M")],
        ):
            row = TableRow(parent=sheet)
            for each in (TableCell(numbercolumnsrepeated=2), *cells):
                row.addElement(each)
    book.save(tmp_path / "a.ods")
    frame = read_table(tmp_path / "a.ods", DataOptions(sheet="Visits"))
    assert [sex if pd.notna(sex) else None for sex in frame["sex"]] == ["F", "F", None, "M"]


def test_a_workbooks_mixed_and_merged_cells(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], ["patient", "x"], ["A", 1.234], [None, "2,5"], ["B", "#DIV/0!"]]:
        book.active.append(row)
    book.active.merge_cells("A3:A4")
    book.save(tmp_path / "a.xlsx")
    frame = read_table(tmp_path / "a.xlsx")
    assert list(frame["patient"]) == ["A", "A", "B"]
    np.testing.assert_array_equal(frame["x"], [1.234, 2.5, np.nan])
    book.active["B5"] = "high"
    for _ in range(30):
        book.active.append(["C", 1])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"'high' \(row 5\)"):
        read_table(tmp_path / "a.xlsx")


def test_parquet_and_frames_of_any_dtype(tmp_path):
    typed = FRAME.astype({"age": "Int64", "therapy": "category"})
    typed.to_parquet(tmp_path / "a.parquet")
    for source in (
        tmp_path / "a.parquet",
        typed,
        FRAME.astype({"age": "Sparse[float]"}),
        FRAME.astype(object),
        FRAME.convert_dtypes(dtype_backend="pyarrow"),
    ):
        assert_holds(load(source).dataset, FRAME)


ARFF = """% A comment
@RELATION test
@attribute 'age, years' NUMERIC
@attribute grade {1, 2, 3}
@attribute 'it\\'s' {'a b', c}
@attribute outcome {no,yes}
@data
50, 1, 'a b', no % another
?,\t3,,c,yes,
{0 61.5, 3 yes}
40,2,?,no
"""


def test_arff(tmp_path):
    inputs = load(written(tmp_path, ARFF, "a.arff")).dataset.inputs
    np.testing.assert_array_equal(inputs["age, years"], [50, np.nan, 61.5, 40])
    assert list(inputs["grade"]) == ["1", "3", "1", "2"]
    assert list(inputs["it's"].cat.codes) == [0, 1, 0, -1]


@pytest.mark.parametrize(
    ("row", "cause"), [("40,2,no", "3 values"), ("40,4,c,no", "'4' is not"), ("1,2,c,no,{2}", "rows with")]
)
def test_a_bad_arff_row_is_named_by_line(row, cause, tmp_path):
    with pytest.raises(InputError, match=f"line 12: {cause}"):
        load(written(tmp_path, ARFF + row, "a.arff"))


def coded_patients():
    return pd.DataFrame(
        {"age": [999, *range(41, 60)], "sex": [1, 2, 2, 9] * 5, "outcome": [1, 2] * 10}, dtype=float
    )


LABELS = {
    "sex": {1: "Male", 2: "Female", 9: "Refused"},
    "outcome": {1: "Yes", 2: "No"},
    "age": {999: "Refused"},
}


def test_spss_labels_and_declared_missing_values(tmp_path):
    missing = {"age": [{"lo": 900, "hi": 1000}], "sex": [9]}
    pyreadstat.write_sav(
        coded_patients(), tmp_path / "a.sav", variable_value_labels=LABELS, missing_ranges=missing
    )
    dataset = load(tmp_path / "a.sav").dataset
    np.testing.assert_array_equal(dataset.inputs["age"][:2], [np.nan, 41])
    assert list(dataset.inputs["sex"].cat.categories) == ["Female", "Male"]
    assert list(dataset.inputs["sex"].cat.codes[:4]) == [1, 0, 0, -1]
    assert (dataset.classes, list(dataset.outcome[:2])) == (("No", "Yes"), [1, 0])
    assert load(tmp_path / "a.sav", positive="2").dataset.classes == ("Yes", "No")


def test_stata_labels_and_extended_missing_values(tmp_path):
    frame = coded_patients().astype({"age": object})
    frame.loc[0, "age"] = "a"
    labels = {"sex": LABELS["sex"], "outcome": LABELS["outcome"]}
    pyreadstat.write_dta(
        frame, tmp_path / "a.dta", variable_value_labels=labels, missing_user_values={"age": ["a"]}
    )
    inputs = load(tmp_path / "a.dta").dataset.inputs
    np.testing.assert_array_equal(inputs["age"][:2], [np.nan, 41])
    assert list(inputs["sex"][:2]) == ["Male", "Female"]


def test_sas_transport(tmp_path):
    frame = FRAME.rename(columns={"BMI (kg/m²)": "bmi"}).replace("Diurético", "Diuretic")
    pyreadstat.write_xport(frame, tmp_path / "a.xpt")
    assert_holds(load(tmp_path / "a.xpt").dataset, frame)


def test_published_files_load_as_they_are(uci):
    kidneys = load(uci / "ckd" / "chronic_kidney_disease.arff", target="class", positive="ckd").dataset
    assert (kidneys.inputs.shape, kidneys.outcome.sum()) == ((400, 24), 250)
    assert kidneys.inputs.isna().sum().sum() == 1012
    hearts = load(
        uci / "z-alizadeh-sani" / "Z-Alizadeh sani dataset.xlsx", target="Cath", positive="Cad"
    ).dataset
    assert (hearts.inputs.shape, hearts.outcome.sum()) == ((303, 55), 216)
