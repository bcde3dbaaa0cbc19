# shellcheck shell=bash
# Puts deploy/ before the programs that would read it. Debian has no API server, so they come from
# conda-forge.

source tools/cluster.sh

deploy_tools=$PWD/build-checks/deploy-tools

compose_files_are_sound() {
    local file
    for file in deploy/*/compose.yaml; do
        "$deploy_tools/bin/docker-compose" -f "$file" config --quiet || return
    done
}

kubectl() {
    "$deploy_tools/bin/kubectl" --kubeconfig /dev/null --cache-dir "$scratch/cache" --token admin \
        --server https://127.0.0.1:17443 --certificate-authority "$scratch/api/apiserver.crt" "$@"
}

manifests_are_accepted() {
    local store=http://127.0.0.1:17444 key=$scratch/accounts.pem
    quietly openssl genpkey -algorithm RSA -out "$key" || return
    echo 'admin,admin,1,system:masters' >"$scratch/tokens.csv"
    run_beside etcd "$deploy_tools/bin/etcd" --data-dir "$scratch/etcd" --unsafe-no-fsync \
        --listen-client-urls "$store" --advertise-client-urls "$store" \
        --listen-peer-urls http://127.0.0.1:17445
    run_beside api "$deploy_tools/bin/kube-apiserver" --etcd-servers "$store" \
        --bind-address 127.0.0.1 --secure-port 17443 --advertise-address 127.0.0.1 \
        --endpoint-reconciler-type none --cert-dir "$scratch/api" \
        --token-auth-file "$scratch/tokens.csv" --service-cluster-ip-range 10.0.0.0/24 \
        --service-account-issuer https://localhost --service-account-key-file "$key" \
        --service-account-signing-key-file "$key"
    wait_until "the API server" kubectl get --raw /readyz
    wait_until "its namespace" kubectl get namespace default
    quietly kubectl apply --dry-run=server --validate=strict --warnings-as-errors \
        -k deploy/kubernetes
}

dev_manifests() {
    if [[ ! -x $deploy_tools/bin/kube-apiserver ]]; then
        if ! command -v micromamba >/dev/null; then
            say "checking deploy/ needs micromamba, to install an API server and docker-compose"
            tally "the Compose files and the Kubernetes manifests" 0 0 2
            return
        fi
        say "installing an API server, kubectl, etcd and docker-compose into $deploy_tools"
        quietly micromamba create -y -p "$deploy_tools" --override-channels -c conda-forge \
            kubernetes-server kubernetes-client etcd docker-compose
    fi
    need openssl:openssl
    check "docker-compose takes the Compose files" compose_files_are_sound
    check "an API server takes the manifests" manifests_are_accepted
    stop_those_beside
}
