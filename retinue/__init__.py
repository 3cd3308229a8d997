"""Retinue. The public interface is the REST API and the command line, not these modules."""
