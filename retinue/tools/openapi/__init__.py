"""Turns an OpenAPI document into tools."""
