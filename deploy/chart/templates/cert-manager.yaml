{{- if eq .Values.tls.source "cert-manager" }}
{{- $name := include "rollguard.name" . }}
{{- if not .Values.tls.issuerRef }}
# A lasting CA keeps the webhook's caBundle valid while the pods pick up a renewed certificate.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-root
  {{- include "rollguard.placed" . | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  {{- include "rollguard.placed" . | nindent 2 }}
spec:
  isCA: true
  commonName: {{ $name }}-ca
  secretName: {{ $name }}-ca
  duration: 87600h
  privateKey: {rotationPolicy: Never}
  issuerRef: {name: {{ $name }}-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}
  {{- include "rollguard.placed" . | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-ca}
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}
  {{- include "rollguard.placed" . | nindent 2 }}
spec:
  secretName: {{ include "rollguard.secretName" . }}
  dnsNames: [{{ include "rollguard.host" . }}]
  issuerRef: {{ .Values.tls.issuerRef | default (dict "name" $name) | toJson }}
{{- end }}
