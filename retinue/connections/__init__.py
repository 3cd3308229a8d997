"""End users' own accounts at other systems, connected with OAuth."""
