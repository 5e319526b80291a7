{{/* Short enough for the longest suffix that the chart adds. */}}
{{- define "rollguard.name" -}}
{{- $name := ternary .Release.Name (printf "%s-rollguard" .Release.Name) (contains "rollguard" .Release.Name) -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "rollguard.host" -}}
{{ include "rollguard.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "rollguard.selector" -}}
app.kubernetes.io/name: rollguard
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "rollguard.labels" -}}
{{ include "rollguard.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The fields of `metadata`, other than the name, of an object in the release's namespace. */}}
{{- define "rollguard.placed" -}}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "rollguard.labels" . | nindent 2 }}
{{- end }}

{{- define "rollguard.secretName" -}}
{{- if eq .Values.tls.source "secret" -}}
{{ required "tls.source=secret needs tls.secretName" .Values.tls.secretName }}
{{- else -}}
{{ include "rollguard.name" . }}-tls
{{- end -}}
{{- end }}

{{/* The part of a pod's spec that both Deployments share. It meets the `restricted` standard. */}}
{{- define "rollguard.pod" -}}
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector: {{ toJson . }}
{{- end }}
{{- with .Values.tolerations }}
tolerations: {{ toJson . }}
{{- end }}
{{- with .Values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- end }}

{{- define "rollguard.container" -}}
{{- /* A tag may be a number, which toJson writes with no exponent. */ -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion | toJson | trimAll "\"") | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
