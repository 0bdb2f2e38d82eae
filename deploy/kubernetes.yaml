# First: kubectl create secret generic tine --from-literal=token="$(openssl rand -hex 32)"
# Jobs then connect to ws://tine:9222/playwright?token=…
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tine
spec:
  selector:
    matchLabels: { app: tine }
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  template:
    metadata:
      labels: { app: tine }
    spec:
      # More than the pause and the drain below.
      terminationGracePeriodSeconds: 920
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: tine
          # Built from deploy/Containerfile, and pushed to your registry.
          image: registry.example.com/tine:0.1.0
          args:
            - serve
            - --fork
            - --host=0.0.0.0
            - --token-file=/run/secrets/tine/token
            - --log-format=json
            - --drain-timeout=900
            - --max-connections=32
            - --max-memory=2048
          ports:
            - { name: tine, containerPort: 9222 }
          readinessProbe:
            httpGet: { path: /healthz, port: tine }
            periodSeconds: 2
          # /healthz fails during a drain, which is no reason for a restart.
          livenessProbe:
            tcpSocket: { port: tine }
          lifecycle:
            # Lets the Service stop sending clients before the daemon refuses them.
            preStop:
              exec: { command: [sleep, "10"] }
          resources:
            requests: { cpu: "4", memory: 8Gi }
            limits: { memory: 8Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: token, mountPath: /run/secrets/tine, readOnly: true }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: token
          secret: { secretName: tine, defaultMode: 0440 }
        - name: scratch
          emptyDir: { sizeLimit: 100Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: tine
spec:
  selector: { app: tine }
  ports:
    - { name: tine, port: 9222, targetPort: tine }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tine
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: tine }
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 60 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tine
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: tine }
