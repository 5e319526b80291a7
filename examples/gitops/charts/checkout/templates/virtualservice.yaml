apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: {{ .Release.Name }}
spec:
  hosts:
    - {{ .Values.host }}
  http:
    - name: primary
      route:
        - destination:
            host: {{ .Release.Name }}-stable
          weight: 100
        - destination:
            host: {{ .Release.Name }}-canary
          weight: 0
