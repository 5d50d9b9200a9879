# Writes the Parquet types that DuckDB cannot: python arrow-types.py (with pyarrow).
import datetime as dt
import decimal
import pyarrow as pa
import pyarrow.parquet as pq

# 2027-03-10T03:00:00Z, and one nanosecond later.
NANOS = [1804647600_000000000, 1804647600_000000001, None]
times = pa.array(NANOS, pa.timestamp('ns'))

pq.write_table(pa.table({
    'at': times,
    'trip': pa.StructArray.from_arrays([times], ['start']),
    'stops': pa.array([[NANOS[0]], [], None], pa.list_(pa.timestamp('ns'))),
}), 'int96.parquet', use_deprecated_int96_timestamps=True, store_schema=False)

pq.write_table(pa.table({
    'local_ns': times,
    'utc_ns': pa.array(NANOS, pa.timestamp('ns', 'UTC')),
    'utc_ms': pa.array([1, 2, None], pa.timestamp('ms', 'UTC')),
    'time_ms': pa.array([dt.time(8), dt.time(9), None], pa.time32('ms')),
    'time_ns': pa.array([1, 2, None], pa.time64('ns')),
    'half': pa.array([1.5, 2.5, None]).cast(pa.float16()),
    'wide': pa.array([decimal.Decimal('1.5'), decimal.Decimal('2.5'), None], pa.decimal256(50, 2)),
    'fixed': pa.array([b'ab', b'\x00\xff', None], pa.binary(2)),
    'category': pa.array(['low', 'high', None]).dictionary_encode(),
    'nothing': pa.nulls(3),
}), 'arrow-types.parquet')
