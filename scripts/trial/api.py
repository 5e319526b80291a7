"""The test cluster, and the objects of the trial as they were last listed."""

import http.client
import json
import re
import ssl
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

NAMESPACE = "trial"
HASH = "rollouts-pod-template-hash"
GROUPS = {
    "analysisruns": "apis/argoproj.io/v1alpha1",
    "analysistemplates": "apis/argoproj.io/v1alpha1",
    "canaries": "apis/flagger.app/v1beta1",
    "configmaps": "api/v1",
    "deployments": "apis/apps/v1",
    "destinationrules": "apis/networking.istio.io/v1",
    "horizontalpodautoscalers": "apis/autoscaling/v2",
    "metrictemplates": "apis/flagger.app/v1beta1",
    "poddisruptionbudgets": "apis/policy/v1",
    "pods": "api/v1",
    "replicasets": "apis/apps/v1",
    "rollouts": "apis/argoproj.io/v1alpha1",
    "services": "api/v1",
    "virtualservices": "apis/networking.istio.io/v1",
}


class Api:
    def __init__(self, state: Path) -> None:
        self.kubeconfig = state / "kubeconfig"
        self.token = (state / "tokens.csv").read_text().split(",")[0]
        port = int(re.findall(r"127\.0\.0\.1:(\d+)", self.kubeconfig.read_text())[0])
        trust = ssl.create_default_context(cafile=state / "certs/apiserver.crt")
        self.connection = http.client.HTTPSConnection("127.0.0.1", port, context=trust, timeout=60)
        self.listed: dict[str, dict[str, list[Json]]] = {}

    def request(self, method: str, path: str, body: Json | None = None) -> Json:
        """An object that is gone is empty, since the controllers delete pods at any moment."""
        media = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": media}
        self.connection.request(method, f"/{path}", json.dumps(body) if body else None, headers)
        response = self.connection.getresponse()
        answer: Json = json.load(response)
        if response.status >= 300 and (response.status != 404 or method == "POST"):
            raise RuntimeError(f"{method} {path}: {answer.get('message')}")
        return answer if response.status < 300 else {}

    def lines(self, path: str) -> list[Json]:
        """The events of a watch that ends by itself."""
        self.connection.request("GET", f"/{path}", headers={"Authorization": f"Bearer {self.token}"})
        return [json.loads(line) for line in self.connection.getresponse().read().splitlines()]

    def call(self, method: str, plural: str, rest: str = "", body: Json | None = None) -> Json:
        return self.request(method, f"{GROUPS[plural]}/namespaces/{NAMESPACE}/{plural}{rest}", body)

    def refresh(self) -> None:
        for plural in ("rollouts", "replicasets", "pods"):
            self.listed[plural] = defaultdict(list)
            for item in self.call("GET", plural)["items"]:
                self.listed[plural][item["metadata"]["labels"]["app"]].append(item)

    def of(self, plural: str, app: str) -> list[Json]:
        return self.listed[plural][app]


def image_of(pod_spec: Json) -> str:
    image: str = pod_spec["containers"][0]["image"]
    return image


def serve(answer: Json) -> str:
    """Starts a source of metrics that gives one answer to every request. Returns its URL."""

    class Metrics(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, format: str, *args: object) -> None:
            """Keeps the requests out of the report."""

    server = ThreadingHTTPServer(("127.0.0.1", 0), Metrics)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"
