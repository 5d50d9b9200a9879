import json
import sys

import pandas as pd
import pandera.pandas as pa
import pyarrow
import pyarrow.parquet


def read(path):
    if path.endswith(".csv"):
        return pd.read_csv(path, engine="pyarrow")
    # Decimal objects would slow pandas many times over, so it gets floats.
    table = pyarrow.parquet.read_table(path)
    fields = [f.with_type(pyarrow.float64()) if pyarrow.types.is_decimal(f.type) else f for f in table.schema]
    return table.cast(pyarrow.schema(fields)).to_pandas()


orders, customers = (read(path) for path in sys.argv[1:])
check, column = pa.Check, pa.Column
schema = pa.DataFrameSchema(
    {
        "id": column(unique=True),
        "customer_id": column(checks=check(lambda ids: ids.isin(customers["id"]), error="customer_known")),
        "status": column(checks=check.isin(["new", "paid", "sent", "closed"], error="status_values")),
        "country": column(checks=[check.isin(["DE", "FR", "GB", "NL", "US"], error="country_values"), check.str_length(2, 2, error="country_length")], nullable=True),
        "email": column(checks=[check.str_matches(r"^[^@ ]+@[^@ ]+\.[a-z]+$", error="email_pattern"), check.str_length(max_value=100, error="email_length")]),
        "sku": column(checks=check.str_matches(r"^SKU-[0-9]{5}$", error="sku_pattern"), nullable=True),
        "quantity": column(checks=check.in_range(1, 100, error="quantity_range"), nullable=True),
        "discount": column(checks=check.in_range(0, 1, error="discount_range"), nullable=True),
        "net": column(checks=check.ge(0, error="net_range"), nullable=True),
        "total": column(),
        "placed_at": column(checks=check(lambda times: pd.Timestamp.now() - pd.Timestamp(times.max()) < pd.Timedelta("3D"), error="fresh")),
    },
    checks=[
        check(lambda rows: (rows["total"] - rows["net"] - rows["tax"]).abs() < 0.005, error="balance"),
        check(lambda rows: len(rows) > 0, error="row_count"),
    ],
)
try:
    schema.validate(orders, lazy=True, inplace=True)
    print("{}")
except pa.errors.SchemaErrors as errors:
    cases = errors.failure_cases
    names = cases["check"].mask(cases["check"] == "not_nullable", cases["column"] + "_required").replace("field_uniqueness", "id_unique")
    print(json.dumps(cases.groupby(names)["index"].nunique().to_dict()))
