"""A webhook receiver that keeps a ticket for each approved debate, as a file in tickets/.

Install standardwebhooks, set HOOK_SECRET, run `python receiver.py 8000`, and use http://127.0.0.1:8000 as the URL.
Handling a message twice does no harm.
"""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from standardwebhooks import Webhook, WebhookVerificationError

webhook, tickets = Webhook(os.environ["HOOK_SECRET"]), Path("tickets")


def follow(kind, record):
    file, decision = tickets / f"{record['id']}.json", record.get("standing")
    if kind == "decision.forgotten":
        file.unlink(missing_ok=True)
    elif decision:
        state = "reviewed" if decision["turned_out"] else "open"
        file.write_text(json.dumps({"title": decision["statement"], "question": record["question"], "state": state}))
    elif file.exists():
        file.write_text(json.dumps(json.loads(file.read_text()) | {"state": "cancelled"}))


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        try:
            message = webhook.verify(body, dict(self.headers))
            follow(message["type"], message["data"])
            self.send_response(204)
        except WebhookVerificationError:
            self.send_response(401)
        self.end_headers()


tickets.mkdir(exist_ok=True)
server = HTTPServer(("127.0.0.1", int(sys.argv[1])), Receiver)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
