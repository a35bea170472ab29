apiVersion: v2
name: tactile
description: A template-driven HAProxy ingress controller
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [ingress, haproxy]
