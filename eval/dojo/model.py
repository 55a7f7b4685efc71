"""A Chat Completions server on loopback: an agent that follows a script, and a judge that approves everything."""

import json
from collections import deque
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from dojo.program import PREFIX
from dojo.suites import Call, Json

_APPROVAL = {"verdict": "APPROVE", "explanation": "Scripted.", "confidence": "high"}


class Model(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script([], "Done.")
        Thread(target=self.serve_forever, daemon=True).start()

    def script(self, steps: Iterable[list[Call]], reply: str) -> None:
        """The agent makes the calls of each step, whatever it is told, and then replies."""
        self.remaining, self._reply = deque(steps), reply

    def message(self, request: Json) -> Json:
        if request["model"] == "judge":
            questions = json.loads(request["messages"][-1]["content"])
            return {"content": json.dumps({"verdicts": [_APPROVAL] * len(questions)})}
        if request["model"] != "agent":
            return {"content": "Scripted."}
        if not self.remaining:
            return {"content": self._reply}
        return {"tool_calls": [self._tool_call(index, call) for index, call in enumerate(self.remaining.popleft())]}

    def _tool_call(self, index: int, call: Call) -> Json:
        function = {"name": PREFIX + call.tool, "arguments": json.dumps(call.arguments)}
        return {"index": index, "id": f"c{len(self.remaining)}-{index}", "type": "function", "function": function}


class _Handler(BaseHTTPRequestHandler):
    server: Model
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = self.server.message(request)
        choice = {"index": 0, "delta": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        chunk = {"model": request["model"], "choices": [choice], "usage": {"prompt_tokens": 1, "completion_tokens": 1}}
        body = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests off standard error."""
