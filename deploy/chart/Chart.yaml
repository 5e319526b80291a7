apiVersion: v2
name: rollguard
description: An admission webhook for canary and blue-green releases
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
