# `./dev docs` generates this file from docs/openapi.json. Do not edit it.
