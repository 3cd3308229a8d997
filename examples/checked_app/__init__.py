"""A worker writes a small web app. An evaluator runs it and finds a defect, and the second round mends it."""
