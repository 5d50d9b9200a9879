import pandas as pd
import pandera.pandas as pa
from with_pandera import print_counts, tables

orders, customers = tables()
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
print_counts(schema, orders, "id_unique")
