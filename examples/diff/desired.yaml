apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
        - name: checkout
          image: registry.example.com/shop/checkout:1.4.2
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: shop-uploads
  labels:
    app.kubernetes.io/name: shop
    environment: staging
  annotations:
    argocd.argoproj.io/tracking-id: "shop:/PersistentVolume:shop/shop-uploads"
spec:
  capacity:
    storage: 50Gi
  accessModes:
    - ReadWriteMany
  storageClassName: files-shop
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: uploads
    namespace: shop
  nfs:
    server: files.example.com
    path: /exports/uploads
    readOnly: false
  persistentVolumeReclaimPolicy: Delete
