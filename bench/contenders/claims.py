import pandas as pd
import pandera.pandas as pa
from with_pandera import print_counts, tables

claims, members = tables()
for name in ["received", "settled"]:
    claims[name] = pd.to_datetime(claims[name])
check, column = pa.Check, pa.Column
kinds = ["dental", "optical", "hospital", "pharmacy", "physio", "travel", "other"]
schema = pa.DataFrameSchema(
    {
        "claim": column(),
        "member": column(checks=check(lambda codes: codes.isin(members["code"]), error="member_known")),
        "kind": column(checks=check.isin(kinds, error="kind_values"), nullable=True),
        "tooth": column(checks=check.in_range(11, 48, error="tooth_range"), nullable=True),
        "weight": column(checks=check.ge(0, error="weight_range"), nullable=True),
        "postcode": column(checks=check.str_matches(r"^[A-Z]{1,2}[0-9]{1,2} [0-9][A-Z]{2}$", error="postcode_pattern"), nullable=True),
        "note": column(checks=check.str_length(max_value=120, error="note_length"), nullable=True),
        "received": column(checks=check(lambda days: pd.Timestamp.now() - days.max() < pd.Timedelta("4D"), error="fresh")),
    },
    checks=[
        check(lambda rows: (rows["kind"] != "dental") | rows["tooth"].notna(), error="tooth_required", ignore_na=False),
        check(lambda rows: ~(rows["settled"] < rows["received"]), error="settled_in_order", ignore_na=False),
        check(lambda rows: rows.groupby("kind")["weight"].mean().max() <= 1000, error="mean_weight"),
    ],
    unique=["claim", "line"],
)
print_counts(schema, claims, "line_unique")
