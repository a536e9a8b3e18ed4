"""Django's PostgreSQL back end, with this product's locks and bulk inserts."""
