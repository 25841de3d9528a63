"""Open any supported file as a table."""

import bz2
import codecs
import gzip
import lzma
from collections.abc import Callable, Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import narwhals as nw
import pandas as pd
from narwhals.typing import IntoDataFrame

from bridge.data.files.arff import read_arff
from bridge.data.files.delimited import read_delimited
from bridge.data.files.in_memory import as_pandas, read_frame
from bridge.data.files.rows import from_grid
from bridge.data.files.table import MAX_BYTES, Table, check_size
from bridge.data.options import DataOptions
from bridge.errors import InputError

if TYPE_CHECKING:
    from typing_extensions import TypeIs

Source = Path | str | pd.DataFrame | IntoDataFrame

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
LABELLED = (".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt")
COMPRESSED: dict[str, Callable[..., IO[bytes] | Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def is_frame(source: object) -> "TypeIs[pd.DataFrame | IntoDataFrame]":
    """Whether ``source`` is a table in memory: of pandas, polars, pyarrow or any library narwhals knows."""
    return isinstance(nw.from_native(source, pass_through=True), nw.DataFrame | nw.LazyFrame)


def name_of(source: Source) -> str:
    """A dataset's name: its file's stem."""
    return _uncompressed(Path(source)).stem if isinstance(source, str | PathLike) else "data"


def open_table(
    source: Source,
    options: DataOptions,
    wanted: Collection[str] = (),
    *,
    predicting: bool = False,
    usual_encoding: str | None = None,
) -> Table:
    """The cells of a file or frame.

    ``wanted`` columns help to find the sheet and the header. When ``predicting``, no row that could be a
    patient's is passed over. Text that is not Unicode is read in ``usual_encoding``, else as Windows-1252.
    """
    if not isinstance(source, str | PathLike):
        grid = read_frame("The data frame", _frame(source), wanted, predicting=predicting)
        return from_grid(grid, wanted, predicting=predicting)
    path = Path(source).expanduser()
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        _check_bytes(path, path.stat().st_size)
        return _read(path, options, wanted, predicting=predicting, usual_encoding=usual_encoding)
    except (InputError, MemoryError):
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check its name and permissions.") from error
    except Exception as error:  # Each format's library has its own errors for a damaged file.
        raise InputError(
            f"Cannot read {path.name} as a {path.suffix or 'text'} file ({error}). It may be damaged, "
            "protected by a password, or of another format. Save it again, or export it as CSV."
        ) from error


def _frame(source: Any) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        return as_pandas(frame.to_arrow())
    advice = "Collect it first." if isinstance(frame, nw.LazyFrame) else "Give a file's path or a data frame."
    raise InputError(f"A {type(source).__name__} cannot be read as a table. {advice}")


def _read(
    path: Path, options: DataOptions, wanted: Collection[str], *, predicting: bool, usual_encoding: str | None
) -> Table:
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        from bridge.data.files.workbook import read_workbook

        return read_workbook(path, options.sheet, wanted, predicting=predicting)
    if suffix in LABELLED:
        from bridge.data.files.labelled import read_labelled

        return read_labelled(path, options.encoding, wanted, predicting=predicting)
    if suffix in (".parquet", ".pq"):
        from pyarrow import parquet

        with parquet.ParquetFile(path) as file:
            check_size(path.name, file.metadata.num_rows, file.metadata.num_columns)
            grid = read_frame(path.name, as_pandas(file.read()), wanted, predicting=predicting)
        return from_grid(grid, wanted, predicting=predicting)
    data, encoding = _as_utf8(path, options.encoding, usual_encoding)
    if _uncompressed(path).suffix.lower() == ".arff":
        table = from_grid(read_arff(path.name, data.decode()), wanted, predicting=predicting)
    else:
        table = read_delimited(path.name, data, wanted, predicting=predicting)
    return replace(table, encoding=encoding)


def _uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def _check_bytes(path: Path, size: int) -> None:
    if not size:
        raise InputError(f"{path.name} is empty. Export it again.")
    if size > MAX_BYTES:
        raise InputError(
            f"{path.name} is larger than the limit of {MAX_BYTES / 2**30:g} GiB. "
            "Use a sample of the rows, or fewer columns."
        )


def _as_utf8(path: Path, given: str | None, usual: str | None) -> tuple[bytes, str]:
    """A file's text as UTF-8, and the encoding that it was read in."""
    with COMPRESSED.get(path.suffix.lower(), open)(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    _check_bytes(path, len(data))
    encoding = "utf-8"
    if given or not data.isascii():
        text, encoding = _decoded(path, data, given, usual)
        data = text.removeprefix("\ufeff").encode()
    if b"\0" in data[:200].partition(b"\n")[0]:
        raise InputError(
            f"{path.name} is not a text table. Give it the ending of its format, such as .xlsx or .sav, "
            "or name its encoding, such as --encoding utf-16-le."
        )
    return data, encoding


def _decoded(path: Path, data: bytes, encoding: str | None, usual: str | None) -> tuple[str, str]:
    from bs4.dammit import UnicodeDammit

    if encoding:
        try:
            text = codecs.decode(data, encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"{path.name} is not text in {encoding!r}. Give --encoding another name."
            ) from error
    else:
        other = usual if usual and not usual.lower().startswith("utf") else "windows-1252"
        # Any bytes are Latin-1, so no installed detector is ever asked. To get that far is to have failed.
        decoded = UnicodeDammit(data, user_encodings=["utf-8", other, "l1"])
        text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "l1"
        if encoding == "l1":
            raise InputError(
                f"{path.name} is not text in UTF-8 or {other}. Name its encoding, such as --encoding "
                "shift_jis, or give it the ending of its format, such as .xlsx."
            )
    return text, encoding
