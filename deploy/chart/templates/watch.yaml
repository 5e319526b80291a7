{{- if .Values.watch.enabled }}
{{- $name := printf "%s-watch" (include "rollguard.name" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  {{- include "rollguard.placed" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "rollguard.labels" . | nindent 4 }}
rules:
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list, watch]}
  - {apiGroups: [flagger.app], resources: [canaries], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [daemonsets, deployments, replicasets], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, create, patch]}
  {{- if .Values.watch.abort }}
  - {apiGroups: [argoproj.io], resources: [rollouts/status], verbs: [patch]}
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  {{- include "rollguard.placed" . | nindent 2 }}
spec:
  # Two at once would report each stall twice.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "rollguard.selector" . | nindent 6 }}
      app.kubernetes.io/component: watch
  template:
    metadata:
      labels:
        {{- include "rollguard.labels" . | nindent 8 }}
        app.kubernetes.io/component: watch
    spec:
      serviceAccountName: {{ $name }}
      {{- include "rollguard.pod" . | nindent 6 }}
      containers:
        - name: rollguard
          {{- include "rollguard.container" . | nindent 10 }}
          args:
            - watch
            - --all-namespaces
            - --format=json-lines
            {{- if .Values.watch.abort }}
            - --abort
            {{- end }}
            {{- range .Values.watch.extraArgs }}
            - {{ quote . }}
            {{- end }}
          resources: {{ toJson .Values.watch.resources }}
{{- end }}
