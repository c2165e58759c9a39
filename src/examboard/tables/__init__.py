"""Arrow schemas, their checks and their Parquet files."""
