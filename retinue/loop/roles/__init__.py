"""The planner, the evaluator and the verifier: other agents that Retinue runs around a primary agent."""
