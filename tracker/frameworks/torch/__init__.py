"""All that knows torch: gradient flow, operator schemas and the probe's adapter."""
