"""The planner, the evaluator and the verifier: other agents, which the platform runs around a worker."""
