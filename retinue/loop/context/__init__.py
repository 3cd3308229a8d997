"""What the model is sent: the prompt, the transcript, and keeping them within the context window."""
