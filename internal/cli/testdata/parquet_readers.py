"""Checks that Spark, pyarrow and DuckDB find the same rows of keys/*.parquet under a filter on each column.

The one argument is a Spark program that defines `families`. Its rows are printed as JSON.
"""

import glob
import json
import operator
import runpy
import sys
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import duckdb
import pyarrow.dataset as arrow
from pyspark.sql import DataFrame, SparkSession, functions

FILES = sorted(glob.glob("keys/*.parquet"))
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {"=": operator.eq, "<": operator.lt, ">": operator.gt}

# A column, an operator and a value. With None, the filter is IS NULL.
Filter = tuple[str, str, Any]
# The keys that pass a filter, and their memory.
Answer = tuple[int, int]


def filters(columns: dict[str, list[Any]]) -> Iterator[Filter]:
    for name, cells in columns.items():
        yield name, "=", None
        values = sorted(set(cells) - {None})
        if not values:
            sys.exit(f"the column {name} has no values to filter on")
        middle = values[len(values) // 2]
        yield from [(name, "=", values[0]), (name, "=", values[-1]), (name, "<", values[-1]), (name, ">", values[0])]
        if isinstance(middle, str | bytes):
            yield name, "=", middle


def by_scanning(columns: dict[str, list[Any]], name: str, sign: str, value: Any) -> Answer:
    test = OPERATORS[sign]
    rows = zip(columns[name], columns["memory"], strict=True)
    found = [size for cell, size in rows if (cell is None) == (value is None) and test(cell, value)]
    return len(found), sum(found)


def by_pyarrow(name: str, sign: str, value: Any) -> Answer:
    column = arrow.field(name)
    test = column.is_null() if value is None else OPERATORS[sign](column, value)
    found = arrow.dataset(FILES).to_table(columns=["memory"], filter=test)["memory"].to_pylist()
    return len(found), sum(found)


def by_duckdb(name: str, sign: str, value: Any) -> Answer:
    test, values = ("IS NULL", []) if value is None else (f"{sign} ?", [value])
    query = f"""SELECT count(*), coalesce(sum(memory), 0) FROM 'keys/*.parquet' WHERE "{name}" {test}"""
    [(keys, memory)] = duckdb.execute(query, values).fetchall()
    return keys, memory


def by_spark(keys: DataFrame, wanted: list[Filter]) -> list[Answer]:
    """Runs all filters as one job, in which each has a scan of its own to be pushed into."""
    scans = []
    for number, (name, sign, value) in enumerate(wanted):
        test = keys[name].isNull() if value is None else OPERATORS[sign](keys[name], functions.lit(value))
        scans.append(keys.where(test).select(functions.lit(number).alias("filter"), "memory"))
    sums = reduce(lambda a, b: a.union(b), scans).groupBy("filter").agg(functions.count("*"), functions.sum("memory"))
    found = {row[0]: (row[1], row[2]) for row in sums.collect()}
    return [found.get(number, (0, 0)) for number in range(len(wanted))]


def main() -> None:
    spark = (
        SparkSession.builder.master("local[1]")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.sql.shuffle.partitions", "1")
        .config("spark.sql.codegen.wholeStage", "false")  # compiling each scan takes longer than running it
        .getOrCreate()
    )
    columns = arrow.dataset(FILES).to_table().to_pydict()
    wanted = list(filters(columns))
    wrong = []
    for each, sparks in zip(wanted, by_spark(spark.read.parquet(*FILES), wanted), strict=True):
        right = by_scanning(columns, *each)
        for reader, answer in {"Spark": sparks, "pyarrow": by_pyarrow(*each), "DuckDB": by_duckdb(*each)}.items():
            if answer != right:
                wrong.append(f"{reader}: {each!r:.80} gives {answer}, not {right}")
    if wrong:
        sys.exit("\n".join(wrong))
    families = runpy.run_path(sys.argv[1])["families"]
    print(json.dumps([row.asDict() for row in families.collect()]))


if __name__ == "__main__":
    main()
