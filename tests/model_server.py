"""An OpenAI-protocol server on loopback: Responses, Chat Completions and embeddings.

It also answers in the form of Anthropic's Messages API, Gemini, Ollama and llama.cpp's server, and
streams where a request asks for that.
"""

import base64
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    path: str
    body: dict
    authorization: str
    headers: dict = field(default_factory=dict)

    @property
    def messages(self):
        if "prompt" in self.body:
            return [{"content": self.body["prompt"]}]
        if "contents" in self.body:
            return [{"content": each["parts"]} for each in self.body["contents"]]
        return self.body.get("input") or self.body["messages"]

    @property
    def parts(self):
        contents = [message["content"] for message in self.messages]
        return [p for c in contents for p in ([{"text": c}] if isinstance(c, str) else c)]

    @property
    def text(self):
        return "\n".join(part["text"] for part in self.parts if "text" in part)

    @property
    def pdfs(self):
        files = [part.get("file", part) for part in self.parts]
        return [base64.b64decode(f["file_data"].split(",")[1]) for f in files if "file_data" in f]


@dataclass
class Answer:
    text: str = ""
    cut_off: bool = False
    usage: tuple | None = (1000, 100)
    cached: int = 0
    written: int = 0
    """Tokens written to the provider's prompt cache."""
    refused: bool = False
    changes: dict = field(default_factory=dict)
    """Keys that replace those of the body."""
    headers: dict = field(default_factory=dict)
    stream_ends: list | None = None
    """Events that follow the text of a stream in place of the usual ones."""


@dataclass
class Failure:
    status: int
    message: str = "it went wrong"
    headers: dict = field(default_factory=dict)
    code: str | None = None
    body: dict | None = None
    """The whole body, for an error in another form than OpenAI's."""


@dataclass
class Raw:
    """Bytes for the connection, which is then closed."""

    content: bytes = b""

    @classmethod
    def success(cls, body, length=None):
        head = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nConnection: close\r\n"
        return cls(f"{head}Content-Length: {length or len(body)}\r\n\r\n{body}".encode())


@dataclass
class Hang:
    """No answer until the server is closed."""

    trickles: bool = False


_LLAMA_FACTS = {
    "/props": {
        "default_generation_settings": {"n_ctx": 8192},
        "total_slots": 4,
        "model_path": "/models/small.gguf",
    },
    "/v1/models": {"data": [{"meta": {"size": 1000}}]},
}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # At the default of 5, connections are reset under load.


class ModelServer:
    """`respond` takes a `Received`, and gives a text, `Answer`, `Failure`, `Raw` or `Hang`."""

    def __init__(self, respond=lambda request: ""):
        self.respond = respond
        self.embed = lambda text: [text.count(letter) for letter in "aeiostw0123456789"]
        self.requests, self.embedded = [], []
        self.most_in_flight = 0
        self._in_flight = 0
        self._lock = threading.Lock()
        self._closed = threading.Event()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                facts = _LLAMA_FACTS.get(self.path.partition("?")[0])
                self._send(200 if facts else 404, {}, facts)

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                key = self.headers.get("Authorization", "")
                answer = owner._handle(Received(self.path, body, key, dict(self.headers)))
                with suppress(ConnectionError):  # The client may have given up.
                    if isinstance(answer, Raw):
                        self.wfile.write(answer.content)
                    elif isinstance(answer, Hang):
                        self._hang(answer.trickles)
                    else:
                        self._send(*answer)

            def _hang(self, trickles):
                if trickles:
                    self.wfile.write(Raw.success(" ", length=10**6).content)
                while not owner._closed.wait(0.05):
                    self.wfile.write(b" " * trickles)

            def _send(self, status, headers, reply):
                content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
                kind = "text/event-stream" if isinstance(reply, str) else "application/json"
                self.send_response(status)
                headers |= {"Content-Type": kind, "Content-Length": len(content)}
                for name, value in headers.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *arguments):
                pass

        self._server = _Server(("127.0.0.1", 0), Handler)
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.root}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def _embeddings(self, request):
        self.embedded.append(request)
        vectors = [self.embed(text) for text in request.body["input"]]
        if isinstance(vectors[0], Failure):
            return vectors[0].status, {}, {"error": {"message": vectors[0].message}}
        data = [{"object": "embedding", "index": n, "embedding": v} for n, v in enumerate(vectors)]
        usage = {"prompt_tokens": 50, "total_tokens": 50}
        return (
            200,
            {},
            {"object": "list", "model": request.body["model"], "data": data, "usage": usage},
        )

    def _handle(self, request):
        path = request.path.partition("?")[0]
        if path.endswith("/embeddings"):
            return self._embeddings(request)
        if path == "/apply-template":
            return 200, {}, {"prompt": request.text}
        if path == "/tokenize":
            return 200, {}, {"tokens": [0] * len(request.body["content"].split())}
        with self._lock:
            self.requests.append(request)
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        answer = self.respond(request)
        with self._lock:
            self._in_flight -= 1
        if isinstance(answer, Raw | Hang):
            return answer
        if isinstance(answer, Failure):
            error = {"message": answer.message} | ({"code": answer.code} if answer.code else {})
            return answer.status, dict(answer.headers), answer.body or {"error": error}
        answer = Answer(answer) if isinstance(answer, str) else answer
        write = next((w for end, w in _WRITERS.items() if path.endswith(end)), _completion)
        body = {"id": "1", "model": request.body.get("model"), **write(answer)} | answer.changes
        if request.body.get("stream") and write in _EVENTS:
            opening, closing = _EVENTS[write](body)
            closing = closing if answer.stream_ends is None else answer.stream_ends
            body = "".join(map(_event, opening + closing))
        return 200, dict(answer.headers), body


def _response(answer):
    text = {"type": "output_text", "text": answer.text, "annotations": []}
    text = {"type": "refusal", "refusal": "I cannot."} if answer.refused else text
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
    reply = {
        "object": "response",
        "created_at": 1,
        "status": "incomplete" if answer.cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if answer.cut_off else None,
        "output": [message | {"content": [text]}],
    }
    return reply | _usage(answer, "input_tokens", "output_tokens")


def _completion(answer):
    choice = {
        "index": 0,
        "finish_reason": "length" if answer.cut_off else "stop",
        "message": {"role": "assistant", "content": answer.text},
    }
    if answer.refused:
        choice["message"] |= {"content": None, "refusal": "I cannot."}
    reply = {"object": "chat.completion", "created": 1, "choices": [choice]}
    return reply | _usage(answer, "prompt_tokens", "completion_tokens")


def _message(answer):
    ending = "refusal" if answer.refused else "max_tokens" if answer.cut_off else "end_turn"
    reply = {"type": "message", "role": "assistant", "stop_reason": ending}
    reply["content"] = [{"type": "text", "text": answer.text}] if answer.text else []
    if answer.usage:
        reply["usage"] = {
            "input_tokens": answer.usage[0] - answer.cached - answer.written,
            "output_tokens": answer.usage[1],
            "cache_read_input_tokens": answer.cached,
            "cache_creation_input_tokens": answer.written,
        }
    return reply


def _llama_completion(answer):
    reply = {"content": answer.text, "stop_type": "limit" if answer.cut_off else "eos"}
    return reply | {"tokens_evaluated": answer.usage[0], "tokens_predicted": answer.usage[1]}


def _gemini_content(answer):
    reason = "SAFETY" if answer.refused else "MAX_TOKENS" if answer.cut_off else "STOP"
    content = {"role": "model", "parts": [{"text": answer.text}]}
    names = ("promptTokenCount", "candidatesTokenCount")
    usage = dict(zip(names, answer.usage, strict=True), totalTokenCount=sum(answer.usage))
    return {"candidates": [{"content": content, "finishReason": reason}], "usageMetadata": usage}


def _ollama_chat(answer):
    return {
        "message": {"role": "assistant", "content": answer.text},
        "done": True,
        "done_reason": "length" if answer.cut_off else "stop",
        "prompt_eval_count": answer.usage[0],
        "eval_count": answer.usage[1],
    }


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def _response_events(body):
    opened = body | {"status": "in_progress", "output": [], "usage": None}
    last = {"type": f"response.{body['status']}", "response": body}
    return [{"type": "response.created", "response": opened}], [last]


def _completion_events(body):
    [choice] = body["choices"]
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
    end = {"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}
    closing = [chunk | {"choices": [end]}, chunk | {"choices": [], "usage": body.get("usage")}]
    return [chunk | {"choices": [{"index": 0, "delta": choice["message"]}]}], closing


def _message_events(body):
    usage = body.get("usage", {})
    message = body | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 0}}
    opening = [{"type": "message_start", "message": message}]
    for index, block in enumerate(body["content"]):
        events = {
            "start": {"content_block": {"type": "text", "text": ""}},
            "delta": {"delta": {"type": "text_delta", "text": block["text"]}},
            "stop": {},
        }
        opening += [{"type": f"content_block_{k}", "index": index, **v} for k, v in events.items()]
    end = {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": usage}
    return opening, [end, {"type": "message_stop"}]


_WRITERS = {
    "/responses": _response,
    "/messages": _message,
    "/invoke": _message,
    ":generateContent": _gemini_content,
    "/api/chat": _ollama_chat,
    "/completion": _llama_completion,
}
_EVENTS = {_response: _response_events, _completion: _completion_events, _message: _message_events}


def _usage(answer, *names):
    if answer.usage is None:
        return {}
    usage = dict(zip(names, answer.usage, strict=True), total_tokens=sum(answer.usage))
    cache = {"cached_tokens": answer.cached, "cache_write_tokens": answer.written}
    return {"usage": usage | {f"{names[0]}_details": cache}}
