"""Drafting a monitor from SageMaker Clarify's analysis_config.json."""
