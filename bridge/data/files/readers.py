"""Open any supported file as a table."""

import bz2
import codecs
import gzip
import lzma
from collections.abc import Callable, Collection
from os import PathLike
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import narwhals as nw
import pandas as pd
import pyarrow as pa
from narwhals.typing import IntoDataFrame

from bridge.data.files.arff import read_arff
from bridge.data.files.delimited import read_delimited
from bridge.data.files.layout import from_frame
from bridge.data.files.table import MAX_BYTES, Table, check_size
from bridge.data.options import DataOptions
from bridge.errors import InputError

if TYPE_CHECKING:
    from typing_extensions import TypeIs

Source = Path | str | pd.DataFrame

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
    if isinstance(source, pd.DataFrame):
        return from_frame("The data frame", source)
    if not isinstance(source, str | PathLike):
        return from_frame("The data frame", nw.from_native(source, eager_only=True).to_arrow().to_pandas())
    path = Path(source).expanduser()
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        _check_bytes(path, path.stat().st_size)
        return _read(path, options, wanted)
    except (InputError, MemoryError):
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check its name and permissions.") from error
    except Exception as error:  # Each format's library has its own errors for a damaged file.
        raise InputError(
            f"Cannot read {path.name} as a {path.suffix or 'text'} file ({error}). It may be damaged, "
            "protected by a password, or of another format. Save it again, or export it as CSV."
        ) from error


def _read(path: Path, options: DataOptions, wanted: Collection[str]) -> Table:
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        from bridge.data.files.workbook import read_workbook

        return read_workbook(path, options.sheet, wanted)
    if suffix in LABELLED:
        from bridge.data.files.labelled import read_labelled

        return read_labelled(path, options.encoding)
    if suffix in (".parquet", ".pq"):
        from pyarrow import parquet

        with parquet.ParquetFile(path) as file:
            check_size(path.name, file.metadata.num_rows, file.metadata.num_columns)
            exact = {pa.int64(): pd.Int64Dtype()}
            return from_frame(path.name, file.read().to_pandas(types_mapper=exact.get))
    if _uncompressed(path).suffix.lower() == ".arff":
        return read_arff(path.name, _text(path, options.encoding))
    return read_delimited(path.name, _text(path, options.encoding).encode(), wanted)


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


def _text(path: Path, encoding: str | None) -> str:
    from bs4.dammit import UnicodeDammit

    with COMPRESSED.get(path.suffix.lower(), open)(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    _check_bytes(path, len(data))
    try:
        text = (
            codecs.decode(data, encoding)
            if encoding
            else UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        )
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{path.name} is not text in {encoding!r}. Give --encoding another name.") from error
    if "\0" in text[:200].partition("\n")[0]:
        raise InputError(
            f"{path.name} is not a text table. Give it the ending of its format, such as .xlsx or .sav, "
            "or name its encoding, such as --encoding utf-16-le."
        )
    return text.removeprefix("\ufeff")
