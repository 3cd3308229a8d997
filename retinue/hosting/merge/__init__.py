"""The three-way merge of a template, a tenant's own changes and a new version. This package writes nothing."""
