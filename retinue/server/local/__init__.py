"""Running all of Retinue on one machine, with a PostgreSQL and a Valkey of its own."""
