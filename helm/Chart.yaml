apiVersion: v2
name: kubetriage
description: A Slack bot that computes why Kubernetes is stuck
type: application
version: 0.1.0
appVersion: 0.1.0
# ValidatingAdmissionPolicy is generally available from 1.30.
kubeVersion: ">=1.30.0-0"
