"""An MCP server with no tools, for the projects where the plugin starts one and has nothing to offer.

The SDK would spend a second and tens of megabytes on that, in every session.
"""

import json
import sys

_PROTOCOL = "2025-06-18"
_NO_SUCH_METHOD = {"code": -32601, "message": "Lamina offers nothing here. `lamina connect` connects a project."}
_RESULTS = {
    "initialize": {"protocolVersion": _PROTOCOL, "capabilities": {}, "serverInfo": {"name": "lamina", "version": ""}},
    "ping": {},
    "tools/list": {"tools": []},
}


def serve_nothing() -> None:
    """Answer the requests on stdin until it is closed."""
    for line in sys.stdin.buffer:
        try:
            request = json.loads(line)
            reply, method = {"jsonrpc": "2.0", "id": request["id"]}, str(request["method"])
        except (ValueError, LookupError, TypeError, RecursionError):
            continue  # a notification, or no request at all
        reply |= {"result": _RESULTS[method]} if method in _RESULTS else {"error": _NO_SUCH_METHOD}
        sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n")
        sys.stdout.buffer.flush()
