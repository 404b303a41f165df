"""What retraining would do. It needs the `mitigation` extra."""
