{{- $name := include "rollguard.name" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  {{- include "rollguard.placed" . | nindent 2 }}
automountServiceAccountToken: {{ .Values.cache.enabled }}
{{- if .Values.cache.enabled }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "rollguard.labels" . | nindent 4 }}
rules:
  {{- range .Values.kinds }}
  - apiGroups: [{{ quote .group }}]
    resources: [{{ .resource }}]
    {{- with .name }}
    resourceNames: [{{ quote . }}]
    {{- end }}
    verbs: [list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "rollguard.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
{{- end }}
