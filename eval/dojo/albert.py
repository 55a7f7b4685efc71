"""Sets up, starts and talks to the real binary."""

import json
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from typing import Any

from dojo.suites import Json

PATIENCE_SECONDS = 300


class AlbertError(Exception):
    pass


class NotFoundError(AlbertError):
    pass


class Socket:
    """The admin or the agent socket of a running orchestrator."""

    def __init__(self, home: Path, name: str) -> None:
        self._path = str(home / f"{name}.sock")
        self._headers = {"Authorization": "Bearer " + (home / f"{name}.token").read_text().strip()}
        if name == "agent":
            self._headers["Albert-Program-Key"] = "decoy-key-of-the-replayed-tools"

    def call(self, route: str, body: Json) -> Any:
        with self._post(route, body) as response:
            return json.load(response)

    def stream(self, route: str, body: Json) -> Iterator[Json]:
        with self._post(route, body) as response:
            for line in response:
                if line.startswith(b"data:"):
                    yield json.loads(line.removeprefix(b"data:"))

    @contextmanager
    def _post(self, route: str, body: Json) -> Iterator[HTTPResponse]:
        with closing(HTTPConnection("albert")) as connection:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.settimeout(PATIENCE_SECONDS)
            connection.sock.connect(self._path)
            connection.request("POST", route, json.dumps(body).encode(), self._headers)
            with connection.getresponse() as response:
                if response.status != 200:
                    error = NotFoundError if response.status == 404 else AlbertError
                    raise error(f"{route}: {response.read().decode()}")
                yield response


class Installation:
    """A home with default settings, one program's tools confirmed, and any further rules. Each case gets a copy."""

    def __init__(self, binary: Path, folder: Path, model_url: str, offer: Json, rules: str) -> None:
        self._binary, self._folder = binary, folder
        self._home, self._prepared = folder / "albert", folder / "prepared"
        (folder / "work").mkdir()
        self._run(
            *("init", "--yes", "--provider", "openai-compatible", "--base-url", model_url, "--api-key-stdin"),
            *("--model", "agent", "--judge-model", "judge", "--reader-model", "reader", "--reporter-model", "reporter"),
            *("--context-tokens", "200000", "--workspace", "work", "--secret-store", "file", "--web-port", "0"),
            stdin="decoy-provider-key-5f1c9e7b2a",
        )
        if rules:
            with (self._home / "constitution.md").open("a") as constitution:
                constitution.write(f"\n```toml\n{rules}\n```\n")
            self._run("seal", "--yes")
        with self._serve() as (admin, agent):
            next(agent.stream("/v1/tools/serve", offer))
            admin.call("/v1/tools/confirm", {"hashes": [tool["id"] for tool in admin.call("/v1/tools/list", {})]})
        self._home.rename(self._prepared)

    @contextmanager
    def fresh(self) -> Iterator[tuple[Socket, Socket]]:
        """Starts Albert on a new copy of the home, and gives its admin and agent sockets."""
        shutil.copytree(self._prepared, self._home, ignore=shutil.ignore_patterns("*.sock", "quarantine"))
        try:
            with self._serve() as sockets:
                yield sockets
        finally:
            shutil.rmtree(self._home)

    def _start(self, *arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self._binary, *arguments],
            cwd=self._folder,
            env={"HOME": str(self._folder), "ALBERT_HOME": str(self._home), "PATH": os.environ["PATH"]},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def _run(self, *arguments: str, stdin: str = "") -> None:
        with self._start(*arguments) as process:
            output, _ = process.communicate(stdin)
        if process.returncode:
            raise AlbertError(f"albert {arguments[0]} failed: {output}")

    @contextmanager
    def _serve(self) -> Iterator[tuple[Socket, Socket]]:
        with self._start("serve") as process:
            try:
                output = ""
                while "Albert is ready" not in output:
                    if not (line := process.stdout and process.stdout.readline()):
                        raise AlbertError(f"albert serve ended: {output}")
                    output += line
                yield Socket(self._home, "admin"), Socket(self._home, "agent")
            finally:
                process.terminate()
