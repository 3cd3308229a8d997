"""Routes for approvals, the inbox, daily activity, and dry runs of the gate."""
