"""A real Kubernetes API server on etcd, on loopback. It has no node, so it judges objects but runs no pod."""

import contextlib
import json
import secrets
import ssl

import httpx
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from demo.local.process import LOOPBACK, Process, free_port, wait_until_ready
from tests.deploy.tools import tool


@contextlib.contextmanager
def api_server(folder):
    """Gives an administrator's client, whose `kubeconfig` is a file for helm."""
    programs = {name: tool(name) for name in ("etcd", "kube-apiserver")}
    store, peer, url = (f"{scheme}://{LOOPBACK}:{free_port()}" for scheme in ("http", "http", "https"))
    token, key, certificate = secrets.token_hex(), folder / "accounts.key", folder / "apiserver.crt"
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    pem = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    key.write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(*pem))
    options = {
        "etcd": {
            "data-dir": folder / "etcd",
            "listen-client-urls": store,
            "advertise-client-urls": store,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
        },
        "kube-apiserver": {
            "etcd-servers": store,
            "bind-address": LOOPBACK,
            "advertise-address": LOOPBACK,
            "secure-port": url.rpartition(":")[2],
            # It would refuse to list a loopback address as its own endpoint.
            "endpoint-reconciler-type": "none",
            "cert-dir": folder,
            "token-auth-file": folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": url,
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
            "service-cluster-ip-range": "10.0.0.0/24",
        },
    }
    with contextlib.ExitStack() as started:
        for name, program in programs.items():
            flags = [f"--{flag}={value}" for flag, value in options[name].items()]
            process = Process(name, [program, *flags], folder / f"{name}.log")
            started.callback(process.stop, grace=0)

        def client():
            trust = ssl.create_default_context(cafile=certificate)
            headers = {"Authorization": f"Bearer {token}"}
            return httpx.Client(base_url=url, verify=trust, headers=headers, timeout=60, trust_env=False)

        def is_ready():
            with contextlib.suppress(OSError, httpx.TransportError), client() as asking:
                return asking.get("/readyz").is_success

        wait_until_ready(process.name, is_ready, lambda: process.running, process.output, timeout=90)
        admin = started.enter_context(client())
        admin.kubeconfig = folder / "kubeconfig"
        admin.kubeconfig.touch(0o600)
        admin.kubeconfig.write_text(json.dumps(_kubeconfig(url, certificate, token)))
        yield admin


def _kubeconfig(url, certificate, token):
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority": str(certificate)}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
