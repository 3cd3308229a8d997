"""What the log sends out: webhooks, and notices by email and chat."""
