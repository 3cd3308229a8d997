"""The built-ins that work on Retinue's own data: `files`, `memory` and `shell`."""
