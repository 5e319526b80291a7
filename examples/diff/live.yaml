apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-25T05:17:29Z"
  generation: 2
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              f:app: {}
          f:spec:
            f:containers:
              k:{"name":"checkout"}:
                .: {}
                f:image: {}
                f:name: {}
                f:ports:
                  k:{"containerPort":8080,"protocol":"TCP"}:
                    .: {}
                    f:containerPort: {}
                    f:name: {}
    manager: argocd-controller
    operation: Apply
    time: "2026-12-25T05:17:29Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:replicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: scale
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:deployment.kubernetes.io/revision: {}
      f:status:
        f:conditions:
          .: {}
          k:{"type":"Available"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Progressing"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
        f:replicas: {}
        f:unavailableReplicas: {}
        f:updatedReplicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-25T05:17:46Z"
  name: checkout
  namespace: shop
  resourceVersion: "1274"
  uid: 9fa3ccb6-03d2-46ad-80b1-9a95928b06d6
spec:
  progressDeadlineSeconds: 600
  replicas: 3
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: checkout
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
      - image: registry.example.com/shop/checkout:1.4.2
        imagePullPolicy: IfNotPresent
        name: checkout
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status:
  conditions:
  - lastTransitionTime: "2026-12-25T05:17:29Z"
    lastUpdateTime: "2026-12-25T05:17:29Z"
    message: Deployment does not have minimum availability.
    reason: MinimumReplicasUnavailable
    status: "False"
    type: Available
  - lastTransitionTime: "2026-12-25T05:17:29Z"
    lastUpdateTime: "2026-12-25T05:17:46Z"
    message: ReplicaSet "checkout-fd68758d6" is progressing.
    reason: ReplicaSetUpdated
    status: "True"
    type: Progressing
  observedGeneration: 2
  replicas: 3
  unavailableReplicas: 3
  updatedReplicas: 3
---
apiVersion: v1
kind: PersistentVolume
metadata:
  annotations:
    argocd.argoproj.io/tracking-id: shop:/PersistentVolume:shop/shop-uploads
  creationTimestamp: "2026-12-25T05:17:09Z"
  finalizers:
  - kubernetes.io/pv-protection
  labels:
    app.kubernetes.io/name: shop
    environment: staging
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:argocd.argoproj.io/tracking-id: {}
        f:labels:
          f:app.kubernetes.io/name: {}
          f:environment: {}
      f:spec:
        f:accessModes: {}
        f:capacity:
          f:storage: {}
        f:claimRef:
          f:apiVersion: {}
          f:kind: {}
          f:name: {}
          f:namespace: {}
        f:nfs:
          f:path: {}
          f:readOnly: {}
          f:server: {}
        f:persistentVolumeReclaimPolicy: {}
        f:storageClassName: {}
    manager: argocd-controller
    operation: Apply
    time: "2026-12-25T05:17:09Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:claimRef:
          f:resourceVersion: {}
          f:uid: {}
    manager: kube-controller-manager
    operation: Update
    time: "2026-12-25T05:17:10Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:phase: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-25T05:17:10Z"
  name: shop-uploads
  resourceVersion: "731"
  uid: 8983497d-0825-44e7-a826-9524352ccd48
spec:
  accessModes:
  - ReadWriteMany
  capacity:
    storage: 50Gi
  claimRef:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: uploads
    namespace: shop
    resourceVersion: "727"
    uid: b33108a7-4a4c-4bd6-b1e7-5edf2d5caac0
  nfs:
    path: /exports/uploads
    server: files.example.com
  persistentVolumeReclaimPolicy: Delete
  storageClassName: files-shop
  volumeMode: Filesystem
status:
  lastPhaseTransitionTime: "2026-12-25T05:17:10Z"
  phase: Bound
