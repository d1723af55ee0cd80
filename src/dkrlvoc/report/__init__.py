"""Result files to figures and HTML."""
