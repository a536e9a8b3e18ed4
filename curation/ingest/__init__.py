"""Making queries of a log's rows."""
