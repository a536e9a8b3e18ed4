"""Django's SQLite back end, with this product's locks and bulk inserts."""
