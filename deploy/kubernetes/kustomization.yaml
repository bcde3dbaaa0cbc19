# Push the image, name it below, and then:
#
#   kubectl create secret generic sinew --from-literal=secret="$(openssl rand -hex 32)" \
#       --from-literal=redis-password="$(openssl rand -hex 32)"
#   kubectl apply -k .
#
# Each pod is reached on its machine's own address: see docs/scaling.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - sinewd.yaml
  - scaling.yaml
  - redis.yaml
labels:
  - pairs:
      app.kubernetes.io/part-of: sinew
images:
  - name: sinew
    newName: registry.example/sinew
    newTag: 0.1.0
