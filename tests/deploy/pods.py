"""Runs the chart's rendered pods as Docker containers, with the user, limits, files and variables that they ask for."""

import contextlib
import subprocess

import httpx

from demo.local.process import LOOPBACK, free_port
from tests.deploy import chart
from tests.deploy.docker_demo import docker


class Pod:
    def __init__(self, name, container):
        self.name, self._container, self.port = name, container, free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"

    def passes(self, probe):
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(self.url + self._container[probe]["httpGet"]["path"], trust_env=False).is_success


@contextlib.contextmanager
def running_pods(objects, secrets, network, folder):
    """Gives each service's pods. `secrets` stands for the Secrets that the values name."""
    pods = {}
    with contextlib.ExitStack() as started:
        for service, workload in chart.workloads(objects).items():
            container = chart.container_of(workload)
            for number in range(workload["spec"]["replicas"]):
                pod = Pod(f"{network}-pod-{service}-{number}", container)
                options = [
                    f"--name={pod.name}",
                    f"--network={network}",
                    f"--publish={LOOPBACK}:{pod.port}:{container['ports'][0]['containerPort']}",
                    *(
                        f"--env={name}={value}"
                        for name, value in chart.environment(container, objects, secrets).items()
                    ),
                    *_limits(workload["spec"]["template"]["spec"], container),
                    *_mounts(workload, objects, secrets, folder / pod.name),
                ]
                docker("create", *options, container["image"], *container["args"])
                started.callback(docker, "rm", "--force", "--volumes", pod.name)
                # Shown if the test fails.
                started.callback(subprocess.run, ["docker", "logs", "--tail=20", pod.name])
                docker("start", pod.name)
                pods.setdefault(service, []).append(pod)
        yield pods


def _limits(spec, container):
    user, security = spec["securityContext"], container["securityContext"]
    return [
        f"--user={user['runAsUser']}:{user['runAsGroup']}",
        f"--read-only={security['readOnlyRootFilesystem']}",
        f"--security-opt=no-new-privileges={not security['allowPrivilegeEscalation']}".lower(),
        *(f"--cap-drop={name}" for name in security["capabilities"]["drop"]),
        f"--memory={container['resources']['limits']['memory'].removesuffix('i')}",
        f"--stop-timeout={spec['terminationGracePeriodSeconds']}",
    ]


def _mounts(workload, objects, secrets, folder):
    spec = workload["spec"]["template"]["spec"]
    volumes = {volume["name"]: volume for volume in spec["volumes"]}
    for mount in chart.container_of(workload)["volumeMounts"]:
        match volumes[mount["name"]]:
            case {"emptyDir": _}:
                # A kubelet lets anyone write there, but Docker would keep the mode of the image's folder.
                yield f"--tmpfs={mount['mountPath']}:uid={spec['securityContext']['runAsUser']}"
                continue
            case {"configMap": {"name": name}}:
                files = chart.config_maps(objects)[name]
            case {"secret": {"secretName": name}}:
                files = secrets[name]
        source = folder / mount["name"]
        source.mkdir(parents=True)
        source.chmod(0o755)
        for name, text in files.items():
            (source / name).write_text(text)
            (source / name).chmod(0o644)
        yield f"--volume={source}:{mount['mountPath']}:ro"
