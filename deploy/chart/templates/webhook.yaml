{{- /* The Secret is here because each call of genCA makes a different CA. */ -}}
{{- $name := include "rollguard.name" . -}}
{{- $host := include "rollguard.host" . -}}
{{- $secretName := include "rollguard.secretName" . -}}
{{- $caBundle := "" -}}
{{- if eq .Values.tls.source "helm" }}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $secretName).data }}
{{- if not $data }}
{{- $ca := genCA (printf "%s-ca" $name) 3650 }}
{{- $certificate := genSignedCert $name nil (list $host) 3650 $ca }}
{{- $data = dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $certificate.Cert) "tls.key" (b64enc $certificate.Key) }}
{{- end }}
{{- $caBundle = get $data "ca.crt" }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $secretName }}
  {{- include "rollguard.placed" . | nindent 2 }}
type: kubernetes.io/tls
data:
  {{- toYaml $data | nindent 2 }}
{{- else if and (eq .Values.tls.source "secret") .Values.webhook.enabled }}
{{- $caBundle = required "tls.source=secret needs tls.caBundle" .Values.tls.caBundle | b64enc }}
{{- end }}
{{- if .Values.webhook.enabled }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "rollguard.labels" . | nindent 4 }}
  annotations:
    # Otherwise AKS edits the namespaceSelector, and the next upgrade conflicts with that.
    admissions.enforcer/disabled: "true"
  {{- if eq .Values.tls.source "cert-manager" }}
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
  {{- end }}
webhooks:
  - name: {{ $host }}
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ ternary "Fail" "Ignore" .Values.webhook.failClosed }}
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ quote .Release.Namespace }}, path: /validate}
      {{- with $caBundle }}
      caBundle: {{ . }}
      {{- end }}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ concat (list "kube-system" .Release.Namespace) .Values.webhook.exemptNamespaces | uniq | toJson }}
    rules:
      {{- range .Values.kinds }}
      {{- if .admit }}
      - apiGroups: [{{ quote .group }}]
        apiVersions: ["*"]
        resources: [{{ .resource }}{{ if and .scale (not $.Values.webhook.failClosed) }}, {{ .resource }}/scale{{ end }}]
        operations: [CREATE, UPDATE]
      {{- end }}
      {{- end }}
{{- end }}
