"""Calls to the MediaWiki API, and the login and tokens that they need."""

import os
from typing import Any

from chembase.errors import InputError
from chembase.secrets import redacted
from chemwiki.live.failures import Refused

USER_VARIABLE = "CHEMPROMPT_WIKI_USER"
PASSWORD_VARIABLE = "CHEMPROMPT_WIKI_PASSWORD"
_BOT_PASSWORD = (
    f"Make a bot password on Special:BotPasswords, and put its name (User@bot) in {USER_VARIABLE} "
    f"and the password in {PASSWORD_VARIABLE}."
)
# A write waits while the wiki's database replicas are more than so many seconds behind.
_MAX_LAG = 5
_LOGGED_OUT = ("readapidenied", "assertuserfailed", "badtoken")


class Session:
    """A client of the MediaWiki API, with its login and tokens.

    Reads without logging in, unless the wiki is private.
    """

    def __init__(self, url: str) -> None:
        from chemwiki.live.transport import Transport  # Only a live wiki needs httpx.

        self._transport = Transport(url)
        self._login: tuple[str | None, str | None] = (None, None)
        self.api = self._transport.api
        self.user: str | None = None

    def __str__(self) -> str:
        return redacted(self.api)

    def log_in(self, user: str | None = None, password: str | None = None) -> None:
        """With a bot password, by default the one in the environment."""
        user = (user or os.environ.get(USER_VARIABLE, "")).strip()
        password = (password or os.environ.get(PASSWORD_VARIABLE, "")).strip()
        if not user or not password:
            raise InputError(f"{self}: this needs a login, and none is given.", fix=_BOT_PASSWORD)
        fields = {"lgname": user, "lgpassword": password, "lgtoken": self._token("login")}
        answer = self._send("login", fields)["login"]
        if answer["result"] != "Success":
            reason = redacted(str(answer.get("reason", answer["result"])), [password])
            raise InputError(f"{self}: the login as {user} failed. {reason}", fix=_BOT_PASSWORD)
        self.user, self._login = answer["lgusername"], (user, password)

    def call(self, action: str, **parameters: Any) -> Any:
        """Any action of the API that changes nothing, in its format version 2."""
        return self._logged_in_if_asked(action, parameters, writes=False)

    def write(self, action: str, **parameters: Any) -> Any:
        if not self.user:
            self.log_in()
        return self._logged_in_if_asked(action, parameters, writes=True)

    def _logged_in_if_asked(self, action: str, parameters: dict[str, Any], *, writes: bool) -> Any:
        try:
            return self._send(action, parameters, writes=writes)
        except Refused as refusal:
            if refusal.code not in _LOGGED_OUT:
                raise
        if self.user:  # A wiki refuses a login within a bot's session.
            self._transport.forget_cookies()
        self.log_in(*self._login)
        return self._send(action, parameters, writes=writes)

    def _token(self, kind: str) -> str:
        # The wiki would give a token for anonymous edits to a session that has expired.
        fields = {"meta": "tokens", "type": kind} | ({"assert": "user"} if kind == "csrf" else {})
        return str(self._send("query", fields)["query"]["tokens"][f"{kind}token"])

    def _send(self, action: str, parameters: dict[str, Any], *, writes: bool = False) -> Any:
        fields = {"action": action, "format": "json", "formatversion": 2, **parameters}
        if writes:
            # The token goes last, so that a request that is cut short is refused.
            fields |= {"assert": "user", "maxlag": _MAX_LAG, "token": self._token("csrf")}
        answer = self._transport.post(fields, writes=writes)
        # With `errorformat` the errors come as a list, and their text under another key.
        for problem in [answer["error"]] if "error" in answer else answer.get("errors", ()):
            code, text = str(problem.get("code")), problem.get("info") or problem.get("text")
            if "code" not in problem and "query" in problem:  # As Semantic MediaWiki words it.
                code, text = "query", " ".join(map(str, problem["query"]))
            detail = f" {reason}" if (reason := problem.get("readonlyreason")) else ""
            raise Refused(f"{self} answered: {text}{detail} ({code})", code)
        return answer
