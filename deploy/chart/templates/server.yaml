{{- $name := include "rollguard.name" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  {{- include "rollguard.placed" . | nindent 2 }}
data:
  rollguard.toml: {{ quote .Values.config }}
  {{- with .Values.tls.clientCA }}
  client-ca.crt: {{ quote . }}
  {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  {{- include "rollguard.placed" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      {{- include "rollguard.selector" . | nindent 6 }}
      app.kubernetes.io/component: server
  template:
    metadata:
      labels:
        {{- include "rollguard.labels" . | nindent 8 }}
        app.kubernetes.io/component: server
      annotations:
        # The config is read once, so a change must replace the pods.
        checksum/config: {{ sha256sum .Values.config | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      {{- include "rollguard.pod" . | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "rollguard.selector" . | nindent 14 }}
              app.kubernetes.io/component: server
      containers:
        - name: rollguard
          {{- include "rollguard.container" . | nindent 10 }}
          args:
            - serve
            - {{ printf "--listen=%s:8443" .Values.listenAddress | quote }}
            - --tls-cert=/etc/rollguard/tls/tls.crt
            - --tls-key=/etc/rollguard/tls/tls.key
            - --config=/etc/rollguard/config/rollguard.toml
            - --enforce={{ .Values.enforce }}
            - --on-error={{ ternary "deny" "allow" .Values.webhook.failClosed }}
            # Answer before the API server gives up.
            - --timeout={{ mul .Values.webhook.timeoutSeconds 600 }}ms
            {{- if .Values.tls.clientCA }}
            - --client-ca=/etc/rollguard/config/client-ca.crt
            {{- else if .Values.tls.requireClientCert }}
            {{- fail "tls.requireClientCert needs tls.clientCA" }}
            {{- end }}
            {{- if .Values.tls.requireClientCert }}
            - --require-client-cert
            {{- end }}
            {{- if .Values.cache.enabled }}
            - --cluster
            {{- range .Values.kinds }}
            - --kinds={{ .kind }}{{ with .group }}.{{ . }}{{ end }}{{ with .name }}/{{ . }}{{ end }}
            {{- end }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: https, containerPort: 8443}
          readinessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: tls, mountPath: /etc/rollguard/tls, readOnly: true}
            - {name: config, mountPath: /etc/rollguard/config, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: {{ include "rollguard.secretName" . }}}
        - name: config
          configMap: {name: {{ $name }}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  {{- include "rollguard.placed" . | nindent 2 }}
spec:
  selector:
    {{- include "rollguard.selector" . | nindent 4 }}
    app.kubernetes.io/component: server
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  {{- include "rollguard.placed" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "rollguard.selector" . | nindent 6 }}
      app.kubernetes.io/component: server
