"""Runs a command beside a scripted API: `scripted_api.py SCRIPT LOG COMMAND...`, in a new network namespace.

It speaks the Messages API to Claude Code, and the Responses API to Codex.

SCRIPT is a JSON list of answers, given in order. Each is a text, a tool call as [name, input], or an error's HTTP
status. The last one is repeated. LOG gets the body of each request, a line each.
"""

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
SECONDS = 120
PORT = 8642  # the namespace is its own, so this is always free


def message_events(answer, model):
    if isinstance(answer, str):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": answer[0], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(answer[1])}, "tool_use"
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model, "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def response_events(answer, model):
    name = uuid.uuid4().hex
    if isinstance(answer, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}
    elif isinstance(answer[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{name}", "name": answer[0], "input": answer[1]}
    else:
        item = {
            "type": "function_call",
            "call_id": f"call_{name}",
            "name": answer[0],
            "arguments": json.dumps(answer[1]),
        }
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        {"type": "response.created", "response": {"id": f"resp_{name}"}},
        {"type": "response.output_item.done", "item": item | {"id": f"item_{name}"}},
        {"type": "response.completed", "response": {"id": f"resp_{name}", "usage": usage}},
    ]


EVENTS = {"/v1/messages": message_events, "/v1/responses": response_events}


class Messages(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (events_for := EVENTS.get(self.path.partition("?")[0])):
            self.send_error(404)
            return
        if "format" in request.get("text", {}):  # Codex asks for a title, at the same time as for its first answer
            answers = ['{"title": "Kiln work"}']
        else:
            print(json.dumps(request), file=self.server.log, flush=True)
            answers = self.server.answers
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if isinstance(answer, int):
            error = {"type": "error", "error": {"type": "authentication_error", "message": "invalid x-api-key"}}
            self.reply(answer, "application/json", json.dumps(error))
        else:
            events = (
                f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events_for(answer, request["model"])
            )
            self.reply(200, "text/event-stream", "".join(events))

    def reply(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("X-Should-Retry", "false")  # or the client retries even a 401 for minutes
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def main(script, log, *command):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "this namespace has more than loopback"
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Messages)
    with open(script) as answers, open(log, "w") as server.log:
        server.answers = json.load(answers)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{PORT}"}
        with subprocess.Popen(command, env=os.environ | address) as process:
            try:
                return process.wait(SECONDS)
            except subprocess.TimeoutExpired:
                process.send_signal(signal.SIGINT)  # so that Lamina ends its drafter, which a kill would leave running
                threading.Timer(5, process.kill).start()
                raise


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
