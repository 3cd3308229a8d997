"""An agent totals a CSV, charts it and mails the chart, with only files, the shell and one gated mail tool."""
