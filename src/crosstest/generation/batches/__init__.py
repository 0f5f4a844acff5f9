"""`batch: true`: sending requests through an OpenAI-style batch API."""
