# shellcheck shell=bash
# A Kubernetes control plane on loopback: etcd, kube-apiserver and kube-controller-manager.
# There is no kubelet or scheduler, so a pod is ready only when a test writes its status.
#
# Every function works in the folder $cluster_dir, which holds the keys, data and logs.

# start_cluster DIR: starts it, and writes DIR/kubeconfig. Call stop_cluster on exit.
start_cluster() {
  cluster_dir=$1
  local port
  port=$(three_free_ports)
  write_credentials "$port"

  local store=http://127.0.0.1:$((port + 1)) peer=http://127.0.0.1:$((port + 2))
  supervise etcd etcd --data-dir "$cluster_dir/etcd" \
    --listen-client-urls "$store" --advertise-client-urls "$store" \
    --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" --initial-cluster "default=$peer"
  supervise apiserver kube-apiserver --etcd-servers "$store" --cert-dir "$cluster_dir/certs" \
    --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" \
    --endpoint-reconciler-type none --service-cluster-ip-range 10.96.0.0/16 --allow-privileged \
    --token-auth-file "$cluster_dir/tokens.csv" --authorization-mode RBAC \
    --service-account-issuer https://kubernetes.default.svc \
    --service-account-key-file "$cluster_dir/accounts.key" \
    --service-account-signing-key-file "$cluster_dir/accounts.key"
  wait_for_api_server
}

# Start these after the CRDs are in: the garbage collector is slow to notice new kinds.
start_controllers() {
  supervise controllers kube-controller-manager --kubeconfig "$cluster_dir/kubeconfig" \
    --leader-elect=false --secure-port 0 --service-account-private-key-file "$cluster_dir/accounts.key"
}

stop_cluster() {
  [[ -n ${cluster_dir-} ]] || return 0
  rm -f "$cluster_dir"/*.restart
  local file
  for file in "$cluster_dir"/*.pid; do
    kill -KILL "$(cat "$file" 2>/dev/null)" 2>/dev/null || true
  done
  wait
}

cluster_kubectl() {
  kubectl --kubeconfig "$cluster_dir/kubeconfig" --cache-dir "$cluster_dir/cache" "$@"
}

# supervise NAME COMMAND...: runs it in the background with its process id in NAME.pid.
# To restart it, create NAME.restart and kill it.
supervise() {
  local stem=$cluster_dir/$1
  shift
  (
    # Outlive a signal to the whole process group, so that stop_cluster has this to wait for.
    trap : INT TERM HUP
    while :; do
      "$@" &
      echo $! >"$stem.pid"
      while kill -0 $! && ! wait $!; do :; done
      rm "$stem.pid"
      rm "$stem.restart" || break
    done
  ) </dev/null >>"$stem.log" 2>&1 &
}

# Prints the first of three ports in a row, below the range that the kernel hands to clients.
three_free_ports() {
  local port
  while :; do
    port=$((20000 + RANDOM % 4000 * 3))
    listening "$port" || listening $((port + 1)) || listening $((port + 2)) || break
  done
  echo "$port"
}

listening() {
  (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

write_credentials() {
  local token
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >"$cluster_dir/tokens.csv"
  openssl genrsa -out "$cluster_dir/accounts.key" 2048 2>/dev/null
  cat >"$cluster_dir/kubeconfig" <<YAML
apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
users: [{name: admin, user: {token: "$token"}}]
clusters:
  - name: test
    cluster: {server: "https://127.0.0.1:$1", certificate-authority: "$cluster_dir/certs/apiserver.crt"}
YAML
}

wait_for_api_server() {
  local deadline=$((SECONDS + 300))
  until cluster_kubectl get --raw /readyz --request-timeout 10s >/dev/null 2>&1; do
    sleep 1
    if ((SECONDS > deadline)) || [[ ! -f $cluster_dir/etcd.pid || ! -f $cluster_dir/apiserver.pid ]]; then
      echo "the API server did not start:" >&2
      tail "$cluster_dir"/*.log >&2
      return 1
    fi
  done
}
