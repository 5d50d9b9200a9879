alter table results
  -- Where the failing rows concentrate. It holds cells, which only stewards may see.
  add column causes jsonb,
  add column rows_sql text;
