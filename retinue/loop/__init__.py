"""The model loop: the driver of an agent's run. Start at `driver.py`."""
