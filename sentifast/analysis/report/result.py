"""A finished report, and the forms that it is written in."""

import html
import json
import os
from pathlib import Path

lazy import pyarrow as pa

from sentifast.analysis.report.findings import findings, plural, records
from sentifast.analysis.report.page import render
from sentifast.analysis.report.quotes import whole_characters
from sentifast.columns import Columns
from sentifast.runtime import StrPath, atomic_write
from sentifast.tables import open_writer

NOTEBOOK_HEIGHT = 800  # pixels


class Report:
    """`tables` holds every figure and quote of the page, and `about` says how they were made."""

    def __init__(self, tables: dict[str, Columns], about: dict[str, str], terms: dict[str, tuple[str, ...]]) -> None:
        self.tables, self.about, self.terms = tables, about, terms

    def __str__(self) -> str:
        return "\n".join(f"{finding.topic}: {finding.text}" for finding in findings(self.tables, self.about))

    def __repr__(self) -> str:
        return f"<Report on {plural(self.tables['rows'].texts[0], 'text')}, with the tables {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        """In a frame of its own, the page's styles and the notebook's leave each other alone."""
        style = f"width: 100%; height: {NOTEBOOK_HEIGHT}px; border: 0"
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{html.escape(self.to_html())}"></iframe>'

    def to_html(self) -> str:
        """One page that needs no network and runs no script."""
        return whole_characters(render(self.tables, self.about, self.terms))

    def to_json(self) -> str:
        """One object with `about`, and with each table as a list of rows."""
        tables = {name: records(table) for name, table in self.tables.items()}
        return whole_characters(json.dumps({"about": self.about, **tables}, ensure_ascii=False, allow_nan=False))

    def save(self, path: StrPath) -> None:
        """Write the page to a .html file, or all the tables to a .json file."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".html", ".htm", ".json"):
            raise ValueError(
                f"end the report's name in .html or .json, not {os.fspath(path)!r}; "
                "save_tables, or --tables on the command line, writes a folder of CSV files"
            )
        content = self.to_json() if suffix == ".json" else self.to_html()
        with atomic_write(path, "w") as file:
            file.write(content)

    def save_tables(self, folder: StrPath) -> None:
        """Write each table as CSV, such as folder/aspects.csv. No text in them runs as a spreadsheet's formula."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, table in self.tables.items():
            columns = [pa.array(_writable(column.tolist()), from_pandas=True) for column in table.values()]
            with open_writer(Path(folder, f"{name}.csv")) as write:
                write(pa.RecordBatch.from_arrays(columns, list(table)))


def _writable(cells: list[object]) -> list[object]:
    return [whole_characters(cell) if isinstance(cell, str) else cell for cell in cells]
