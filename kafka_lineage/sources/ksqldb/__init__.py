"""ksqlDB: its queries, and the columns that flow through them."""
