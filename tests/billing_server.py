"""A loopback server that bills, caches and runs batches by the rules that OpenAI documents.

Its rules are written out here, and share nothing with the product's pricing:

- Flex and batches cost half. A cache read costs a twentieth of the input price, and a write 1.25.
- A prefix of 1,024 tokens or more is cached, up to a breakpoint. Unless the request asks for the
  explicit mode, there is one at the end of the user message. An entry exists once a reply begins.
- A batch gets nothing from the cache, since its requests run at any time and in any order.
"""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.model_server import Failure, Received

MODEL = "openai/gpt-6.1-sol"
INPUT_USD, OUTPUT_USD = 2e-6, 1e-5
CHARS_A_TOKEN = 3.3
_READ, _WRITE, _SHORTEST_PREFIX = 0.05, 1.25, 1024


@dataclass(frozen=True)
class Charge:
    """One line of the bill."""

    request: Received
    usd: float
    input_tokens: int
    cached_tokens: int
    reasoning_usd: float
    """The part of `usd` that is for hidden reasoning."""


@dataclass
class File:
    content: bytes
    form: dict = field(default_factory=dict)
    """The other fields of its upload."""


class BillingServer:
    """`respond` takes a `Received`, and gives the reply's text or a `Failure`."""

    def __init__(self, respond, *, reasoning=lambda request: 0, latency=lambda request: 0):
        self.respond, self.reasoning, self.latency = respond, reasoning, latency
        self.charges, self.files, self.batches, self.deleted = [], {}, {}, []
        self.intercept = lambda method, path, answer: answer()
        """Gives the status and the body of any request. `answer()` has it served as usual."""
        self._cache = set()
        self._lock = threading.Lock()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                path = self.path.partition("?")[0]
                status, body, *headers = owner.intercept(
                    self.command,
                    path,
                    lambda: owner.route(self.command, path, self.headers, content),
                )
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                with suppress(ConnectionError):  # The client may have given up.
                    self.send_response(status)
                    sent = [("Content-Type", "application/json"), ("Content-Length", len(body))]
                    for name, value in (*sent, *headers):
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(body)

            do_GET = do_POST = do_DELETE = serve

            def log_message(self, *arguments):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 64

        self._server = Server(("127.0.0.1", 0), Handler)
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.root}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def usd(self):
        return sum(charge.usd for charge in self.charges)

    def reset(self):
        """A new bill, and an empty cache."""
        self.charges, self._cache = [], set()

    def route(self, method, path, headers, content):
        kind, name, action = re.search(r"/(\w+)(?:/([\w]+-\d+)(/content)?)?$", path).groups()
        if kind in ("responses", "completions"):
            return self.answer(Received(path, json.loads(content), ""))
        if (method, kind) == ("POST", "files"):
            return 200, self._upload(headers["Content-Type"], content)
        if (method, kind) == ("POST", "batches"):
            return 200, self.create_batch(json.loads(content))
        if kind == "batches" and not name:
            return 200, {"object": "list", "data": [*self.batches.values()][::-1]}
        if name not in (self.files if kind == "files" else self.batches) or name in self.deleted:
            return 404, {"error": {"message": f"No such object: {name}"}}
        if method == "DELETE":
            self.deleted.append(name)
            return 200, {"id": name, "object": "file", "deleted": True}
        return 200, self.files[name].content if action else self.batches[name]

    def answer(self, request, *, in_batch=False):
        prefixes, tokens = _prefixes(request)
        with self._lock:
            cached = max((n for key, n in prefixes if key in self._cache), default=0)
        cached = 0 if in_batch else cached
        written = max((n for _, n in prefixes), default=0) - cached
        text = self.respond(request)
        if isinstance(text, Failure):
            return text.status, {"error": {"message": text.message, "code": text.code}}
        if not in_batch:
            time.sleep(self.latency(request))
        body, hidden = request.body, self.reasoning(request)
        limit = body.get("max_output_tokens") or body.get("max_tokens") or 128_000
        whole = hidden + len(text) // 2  # Tables are mostly figures.
        output, tier = min(whole, limit), body.get("service_tier", "default")
        units = tokens - cached - written + cached * _READ + written * _WRITE
        share, hidden = 0.5 if in_batch or tier == "flex" else 1, min(hidden, output)
        usd = share * (units * INPUT_USD + output * OUTPUT_USD)
        with self._lock:
            self._cache |= set() if in_batch else {key for key, _ in prefixes}
            self.charges.append(Charge(request, usd, tokens, cached, share * hidden * OUTPUT_USD))
        usage = {
            "input_tokens": tokens,
            "input_tokens_details": {"cached_tokens": cached, "cache_write_tokens": written},
            "output_tokens": output,
            "output_tokens_details": {"reasoning_tokens": hidden},
            "total_tokens": tokens + output,
        }
        write = _response if "input" in body else _completion
        reply = write(text[: max(output - hidden, 0) * 2 + 1], usage, cut_off=output < whole)
        return 200, {"id": "1", "model": body["model"], "service_tier": tier, **reply}

    @property
    def open_batches(self):
        return [batch for batch in self.batches.values() if batch["status"] == "in_progress"]

    def rows_of(self, batch):
        return [*map(json.loads, self.files[batch["input_file_id"]].content.splitlines())]

    def create_batch(self, request):
        name = f"batch-{len(self.batches)}"
        batch = request | {"id": name, "object": "batch", "status": "in_progress", "created_at": 1}
        counts = {"total": len(self.rows_of(batch)), "completed": 0, "failed": 0}
        self.batches[name] = batch | {"request_counts": counts}
        return self.batches[name]

    def finish(self, expire_after=None):
        """Ends the open batches. Results come in reverse order, and failures in their own file."""
        for batch in self.open_batches:
            lines = {"output_file_id": [], "error_file_id": []}
            for number, row in enumerate(self.rows_of(batch)):
                response, error = None, {"code": "batch_expired", "message": "Not in time."}
                if expire_after is None or number < expire_after:
                    status, body = self.answer(Received(row["url"], row["body"], ""), in_batch=True)
                    response, error = {"status_code": status, "body": body}, None
                kind = "error_file_id" if error or status >= 400 else "output_file_id"
                line = {"custom_id": row["custom_id"], "response": response, "error": error}
                lines[kind].insert(0, json.dumps(line, ensure_ascii=False))
            batch |= {
                kind: self.keep(File("\n".join(own).encode())) for kind, own in lines.items() if own
            }
            batch["status"] = "completed" if expire_after is None else "expired"

    def keep(self, file):
        with self._lock:
            name = f"file-{len(self.files)}"
            self.files[name] = file
        return name

    def _upload(self, content_type, content):
        form = message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + content)
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
        }
        file = File(fields.pop("file"), {name: value.decode() for name, value in fields.items()})
        facts = {"bytes": len(file.content), "created_at": 1, "filename": "", "status": "processed"}
        return {"id": self.keep(file), "object": "file", "purpose": file.form["purpose"], **facts}


def _prefixes(request):
    """The cacheable prefixes of a request, each with its tokens, and the tokens of the whole."""
    is_explicit = request.body.get("prompt_cache_options", {}).get("mode") == "explicit"
    digest, characters, prefixes = sha256(), 0, []
    for message in request.messages:
        content = message["content"]
        parts = [{"text": content}] if isinstance(content, str) else content
        for part in parts:
            text = part.get("text") or part.get("file_id") or ""
            digest.update(text.encode())
            characters += len(text)
            ends_the_user = message["role"] == "user" and part is parts[-1]
            if "prompt_cache_breakpoint" in part or (ends_the_user and not is_explicit):
                prefixes.append((digest.hexdigest(), int(characters / CHARS_A_TOKEN)))
    cacheable = [(key, tokens) for key, tokens in prefixes if tokens >= _SHORTEST_PREFIX]
    return cacheable, int(characters / CHARS_A_TOKEN)


def _response(text, usage, *, cut_off):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
    return {
        "object": "response",
        "created_at": 1,
        "status": "incomplete" if cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut_off else None,
        "output": [message | {"content": content}],
        "usage": usage,
    }


def _completion(text, usage, *, cut_off):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}}
    return {
        "object": "chat.completion",
        "created": 1,
        "choices": [choice | {"finish_reason": "length" if cut_off else "stop"}],
        "usage": {
            name.replace("input", "prompt").replace("output", "completion"): value
            for name, value in usage.items()
        },
    }
