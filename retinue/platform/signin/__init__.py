"""How a person proves who they are to the console."""
