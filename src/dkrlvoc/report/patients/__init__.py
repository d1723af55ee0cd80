"""A printable page for each new patient. Unlike the report, these pages name people."""
