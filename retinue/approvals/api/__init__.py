"""Routes for approvals, the inbox, and trying the gate out."""
