apiVersion: v2
name: biasmon
description: A production bias monitor for logged machine-learning decisions
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
