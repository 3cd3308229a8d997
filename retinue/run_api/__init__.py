"""The routes and services for runs, their calls, schedules and saved prompts."""
