"""Whether a job can run here, before it starts."""
