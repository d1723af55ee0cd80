"""From YAML to settings, with every default decided once."""
