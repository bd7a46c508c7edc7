apiVersion: v2
name: sublet
description: Lends services' idle CPU and memory to batch work, and takes it back before they notice
type: application
version: 0.1.0
appVersion: 0.1.0
# For ValidatingAdmissionPolicy, the node's name in a pod's token, and appArmorProfile.
kubeVersion: ">=1.30.0-0"
