import json
import sys

import pandas as pd
import pandera.pandas as pa
import pyarrow
import pyarrow.parquet


def read(path):
    if path.endswith(".csv"):
        return pd.read_csv(path, engine="pyarrow")
    # Decimal and date objects would slow pandas many times over, so it gets floats and timestamps.
    table = pyarrow.parquet.read_table(path)
    fields = [f.with_type(pyarrow.float64()) if pyarrow.types.is_decimal(f.type) else f for f in table.schema]
    return table.cast(pyarrow.schema(fields)).to_pandas(date_as_object=False)


def tables():
    return (read(path) for path in sys.argv[1:])


def print_counts(schema, rows, repeats):
    """`repeats` is the name of the rule on the key."""
    try:
        schema.validate(rows, lazy=True, inplace=True)
        print("{}")
    except pa.errors.SchemaErrors as errors:
        cases = errors.failure_cases
        names = cases["check"].mask(cases["check"] == "not_nullable", cases["column"] + "_required")
        names = names.replace(["field_uniqueness", "multiple_fields_uniqueness"], repeats)
        print(json.dumps(cases.groupby(names)["index"].nunique().to_dict()))
