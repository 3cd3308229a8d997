"""A tenant's configuration as one YAML file, which can live in git."""
