"""Drives the machine's own Firefox by WebDriver BiDi, since Playwright drives only a patched one."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
# No name resolves, so it can reach nothing but loopback.
PREFERENCES = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'


class Tab:
    def __init__(self, socket):
        self.socket, self.ids = socket, count()
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.getTree")["contexts"][0]["context"]

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        answer = json.loads(self.socket.recv(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        expression = f"Promise.resolve({expression}).then(JSON.stringify)"
        done = self.call(
            "script.evaluate", expression=expression, target={"context": self.context}, awaitPromise=True
        )
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def wait_for(self, selector):
        found = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"new Promise(done => setInterval(() => {found} && done(true), 50))")


@contextmanager
def launched(profile):
    from websockets.sync.client import connect

    profile.mkdir()
    (profile / "user.js").write_text(PREFERENCES)
    command = [PROGRAM, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, text=True, **pipes) as process:
        try:
            url = next(filter(None, (re.search(r"ws://127\.0\.0\.1:\d+", line) for line in process.stderr)))
            with connect(f"{url[0]}/session", proxy=None, max_size=None, open_timeout=120) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
