import datetime
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow

from bridge.data.files.layout import row_text
from bridge.data.files.readers import is_frame, open_table
from bridge.data.options import DataOptions
from bridge.errors import InputError
from tests.data.samples import patients, written

CASES = Path(__file__).parents[2] / "cases"
FRAME = patients(12)


def opened(source, *wanted, **options):
    return open_table(source, DataOptions(), wanted, **options)


def cells(table):
    return {name: row_text(array.to_pylist()) for name, array in table.columns.items()}


def saved(frame, path, **options):
    writers = {".csv": frame.to_csv, ".parquet": frame.to_parquet}
    writers.get(path.suffix, frame.to_excel)(path, index=False, **options)
    return path


@pytest.mark.parametrize("predicting", [False, True])
def test_two_header_rows_in_every_format(predicting, tmp_path):
    path = CASES / "tables/two-header-rows.xlsx"
    names = ["No", "Age", "Sex", "Systolic", "Diastolic", "Hb", "WBC", "Outcome"]
    sheet = pd.read_excel(path, header=None, engine="calamine")
    copies = [saved(sheet, tmp_path / name, header=False) for name in ("a.csv", "a.ods")]
    for source in (path, *copies, pd.read_csv(copies[0]), pd.read_csv(copies[0], header=[0, 1])):
        table = opened(source, *(names[1:] if predicting else ["Outcome"]), predicting=predicting)
        assert (list(table.columns), len(table), cells(table)["Diastolic"][0]) == (names, 160, "69")
        assert "The header has 2 rows" in table.notes[0]


def test_a_group_title_tells_repeated_names_apart(tmp_path):
    frame = FRAME.set_axis(
        pd.MultiIndex.from_tuples([("Pre", "Hb"), ("Post", "Hb"), ("Post", "drug"), ("outcome", "")]), axis=1
    )
    for source in (frame, saved(frame, tmp_path / "a.csv")):
        assert list(opened(source, "outcome").columns) == ["Pre Hb", "Post Hb", "drug", "outcome"]


def test_repeated_titles_are_named_as_pandas_names_them():
    path = CASES / "tables/redcap-labels.csv"
    table = opened(path, "Readmitted")
    assert list(table.columns) == list(pd.read_csv(path).columns)
    assert "'Complete?.2'" in table.notes[0]


@pytest.mark.parametrize("target", ["yes", "no", "outcome"])
def test_a_first_row_of_data_is_no_header(target, tmp_path):
    path = CASES / "tables/no-header.csv"
    numbers = written(tmp_path, "".join(f"{50 + at % 7},{at % 2},{20 + at % 5}.5\n" for at in range(30)))
    for source in (path, pd.read_csv(path), numbers):
        with pytest.raises(InputError, match="no header") as error:
            opened(source, target)
        assert "ZQ" not in str(error.value)


@pytest.mark.parametrize("names", [[0, 1, 2], [0, 1, "outcome"], [2019, 2020, "outcome"]])
def test_numbers_can_be_names(names, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (30, 3)), columns=names)
    for source in (frame, saved(frame, tmp_path / "a.csv")):
        assert list(opened(source, str(names[-1])).columns) == list(map(str, names))


def test_stray_cells_and_long_strings_are_read_in_little_memory():
    program = (
        "import resource, sys; from bridge.data.files.readers import DataOptions, open_table\n"
        "print(*(len(open_table(path, DataOptions(), ['outcome'])) for path in sys.argv[1:]))\n"
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    books = [CASES / f"workbooks/{name}.xlsx" for name in ("stray-cell", "stray-cell-on-other-sheet")]
    command = [sys.executable, "-c", program, *books, CASES / "workbooks/one-long-string.xlsx"]
    *rows, long, memory = map(int, subprocess.check_output(command).split())
    assert rows == [60, 60]
    assert long > 10_000
    assert memory < (2**30 if sys.platform == "darwin" else 2**20)
    with pytest.raises(InputError, match="row 1048576"):
        opened(books[0], "age", predicting=True)


def test_a_stray_cell_in_an_opendocument_sheet(tmp_path):
    book = OpenDocumentSpreadsheet()
    sheet = Table(name="Data", parent=book.spreadsheet)
    for texts in (["ward", "sex"], ["east", "F"], ["west", "M"]):
        row = TableRow(parent=sheet)
        for text in texts:
            TableCell(valuetype="string", stringvalue=text, parent=row)
    TableCell(parent=TableRow(numberrowsrepeated=1_000_000, parent=sheet))
    row = TableRow(parent=sheet)
    TableCell(numbercolumnsrepeated=16_000, parent=row)
    TableCell(valuetype="string", stringvalue="x", parent=row)
    book.save(tmp_path / "a.ods")
    table = opened(tmp_path / "a.ods", "sex")
    assert cells(table) == {"ward": ["east", "west"], "sex": ["F", "M"]}
    assert table.notes == ["Ignored row 1000004, which holds a stray cell."]


@pytest.mark.parametrize(
    ("ending", "declared", "stored", "date"),
    [
        ("dta", "%tdDD/NN/CCYY", 366, "1961-01-01"),
        ("dta", "%tm", 13, "1961-02-01"),
        ("dta", "%tq", 5, "1961-04-01"),
        ("dta", "%tw", 53, "1961-01-08"),
        ("dta", "%ty", 2020, "2020-01-01"),
        ("xport", "MONYY7", 366, "1961-01-01"),
        ("sav", "MOYR8", 13_797_216_000, "2020-01-01"),
        ("sav", "TIME5", 12_300, "3:25"),
    ],
)
def test_dates_by_their_declared_format(ending, declared, stored, date, tmp_path):
    path = tmp_path / f"a.{ending.replace('xport', 'xpt')}"
    frame = pd.DataFrame({"seen": [stored, np.nan], "age": [50.0, 60]})
    getattr(pyreadstat, f"write_{ending}")(frame, path, variable_format={"seen": declared})
    table = opened(path)
    assert (table.dates, cells(table)["seen"]) == (["seen"], [date, ""])


def test_other_declared_types():
    arff = opened(CASES / "tables/level-called-na.arff")
    assert (arff.dates, arff.declared_levels, cells(arff)["ion"][0]) == (["seen"], ["ion"], "NA")
    assert "site" in opened(CASES / "tables/integer-category.parquet").categorical
    stata = open_table(CASES / "tables/date-format.dta", DataOptions(encoding="latin-1"))
    assert len(stata.dates) == 1


def test_a_missing_range_covers_codes_that_the_file_lacks(tmp_path):
    ranges = {"a": [{"lo": 90, "hi": 99}], "b": [{"lo": 900, "hi": 1e9}]}
    pyreadstat.write_sav(pd.DataFrame({"a": [1.0], "b": 2.0}), tmp_path / "a.sav", missing_ranges=ranges)
    missing = opened(tmp_path / "a.sav").missing
    assert missing["a"] == [str(code) for code in range(90, 100)]
    assert {"999", "9999"} <= set(missing["b"])


def test_dates_and_durations_of_workbooks_and_frames(tmp_path):
    day = datetime.datetime(2020, 1, 2)
    frame = pd.DataFrame({"seen": day, "took": pd.to_timedelta(["3:25:00", "26:05:00"])})
    book = openpyxl.Workbook()
    for row in (["seen", "took"], [day, datetime.time(3, 25)], [day, datetime.timedelta(minutes=1565)]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    for table in (opened(frame), opened(tmp_path / "a.xlsx")):
        assert cells(table) == {"seen": ["2020-01-02"] * 2, "took": ["3:25", "26:05"]}
        assert table.dates == ["seen"]
    frame["took"] += pd.to_timedelta([0, 10], unit="s")
    assert cells(opened(frame))["took"] == ["3:25:00", "26:05:10"]


def test_polars_and_arrow_equal_pandas():
    frame = FRAME.astype({"therapy": "category", "age": "Int64"}).mask(np.eye(12, 4, dtype=bool))
    for source in (pl.from_pandas(frame), pa.Table.from_pandas(frame)):
        assert is_frame(source)
        assert (cells(opened(source)), opened(source).categorical) == (cells(opened(frame)), ["therapy"])
    with pytest.raises(InputError, match="Collect"):
        opened(pl.from_pandas(frame).lazy())


def test_the_encoding_is_named(tmp_path):
    assert opened(written(tmp_path, "ward,n\nSüd,1\n")).encoding == "utf-8"
    path = written(tmp_path, "ward,n\nТерапия,1\n", encoding="cp1251")
    assert opened(path).encoding == "windows-1252"
    table = opened(path, usual_encoding="cp1251")
    assert (table.encoding, cells(table)["ward"]) == ("cp1251", ["Терапия"])
    with pytest.raises(InputError, match="--encoding"):
        opened(written(tmp_path, "ward,n\n内科、外科,1\n", encoding="shift_jis"))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", None])
def test_rows_are_the_same_in_every_format(name, tmp_path):
    rows = [["pending", "high", "refused"], ["Jo", "50", "3"], [None] * 3, ["Al", "60", "4"]]
    rows += [["Cy", "70", "5"], ["SD", "55", "2"], ["Anna Smith", None, None]]
    frame = pd.DataFrame(rows, columns=["who", "age", "crp"])

    def who(frame, *wanted, **options):
        return cells(opened(saved(frame, tmp_path / name) if name else frame, *wanted, **options))["who"]

    assert who(frame, "crp") == ["Jo", "Al", "Cy"]
    assert who(frame, "age", "crp", predicting=True) == [row[0] or "" for row in rows]
    for at in (0, 5, 6):
        assert who(frame[at : at + 1], "age", "crp", predicting=True) == [rows[at][0]]


@pytest.mark.parametrize(
    ("text", "ages"),
    [
        ("age\n50\n\n6,5\n", ["50", "", "6,5"]),
        ("Title\nage,bmi\nyears,kg/m²\n50,20\n\n,\n(2 rows affected)\n", ["50", ""]),
    ],
)
def test_predicting_passes_over_only_what_is_no_patient(text, ages, tmp_path):
    assert cells(opened(written(tmp_path, text), "age", "bmi", predicting=True))["age"] == ages


def test_lines_keep_their_numbers_among_irregular_ones(tmp_path):
    table = opened(written(tmp_path, 'a,b,c\n1,"x\ny",2\n\n3,z,4,\n5,z,6\nThat is all\n'), "c")
    assert (list(table.places), cells(table)["a"]) == ([2, 5, 6], ["1", "3", "5"])
    assert table.notes == ["Ignored line 7, which holds a remark."]
