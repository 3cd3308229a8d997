"""The code that makes requests. `clientgen` derives `_generated/sync` from these modules."""
