"""A service that hands tasks to an agent: POST a prompt to /NAME, and the answer is the finished run."""

import json
import os
import sys
import time
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import Request, urlopen

URL, TOKEN = os.environ["REINS_URL"], os.environ["REINS_TOKEN"]


def call(path, body=None):
    data = json.dumps(body).encode() if body else None
    # A quiet stream still has a comment every 20 seconds.
    return urlopen(Request(URL + path, data, {"Authorization": f"Bearer {TOKEN}"}), timeout=60)


def run_to_end(request):
    """The same id and request give the same run, so after any outage it is safe to start over."""
    for _ in range(60):
        try:
            call("/v1/runs", request).close()
            with call(f"/v1/runs/{request['runId']}/events") as stream:
                for line in stream:
                    if line.startswith(b"data: ") and line.endswith(b"\n"):
                        event = json.loads(line[6:])
                        if event["type"] in ("RUN_FINISHED", "RUN_ERROR"):
                            return 200, event["metadata"]["run"]
        except HTTPError as refusal:
            if refusal.code < 500 and refusal.code != 429:
                return refusal.code, json.load(refusal)
        except (OSError, HTTPException) as outage:
            print(f"Lost Reins: {outage}", file=sys.stderr)
        time.sleep(2)
    return 503, {"detail": "Reins is out of reach. Send the same task again later."}


class Tasks(BaseHTTPRequestHandler):
    def do_POST(self):
        prompt = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        request = {"runId": f"task-{self.path[1:]}", "harness": "codex", "model": "scripted", "prompt": prompt}
        status, answer = run_to_end(request)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


# It asks for no password, so put your own sign-in in front of it before you give it a real model.
server = ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", 8000))), Tasks)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
