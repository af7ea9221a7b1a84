"""The DevTools port. Chromium trusts such a client with its user's files whatever the policy says, so calls are sifted."""

import asyncio
import itertools
import json
import re

from aiohttp import WSMsgType, web

ALLOWED = re.compile(
    r"(Accessibility|Animation|Audits|CSS|CacheStorage|Console|DOM|DOMSnapshot|DOMStorage|Debugger|Emulation|Fetch|IO"
    r"|IndexedDB|Input|Inspector|Log|Network|Overlay|Page|Performance|Profiler|Runtime|Security|ServiceWorker|Storage)\.\w+"
    r"|Browser\.(close|getVersion|getWindowForTarget|[gs]etWindowBounds|(grant|reset)Permissions|setDownloadBehavior)"
    r"|Target\.((activate|attachTo|close|create|detachFrom)Target|(create|dispose)BrowserContext"
    r"|get(BrowserContexts|TargetInfo|Targets)|setAutoAttach|setDiscoverTargets)"
)
# These read files, or load compiled code.
REFUSED = re.compile(r"DOM\.(setFileInputFiles|getFileInfo)|Network\.loadNetworkResource|Page\.addCompilationCache")
LOADS_URL = re.compile(r"Page\.navigate|Target\.createTarget|(Fetch|Network)\.continue\w*Request")
WEB_URL = re.compile(r"https?://|data:|about:blank$|$")
# Chromium's own pages have powers that the web lacks.
OWN_URL = re.compile(r"(chrome|chrome-untrusted|chrome-extension|devtools):")
MAX_MESSAGE_BYTES = 64 << 20


def sift(method, params):
    """The parameters with which a call may go on, or None."""
    if not ALLOWED.fullmatch(method) or REFUSED.fullmatch(method):
        return None
    if LOADS_URL.fullmatch(method) and not WEB_URL.match(params.get("url", "")):
        return None
    if method == "Input.dispatchDragEvent" and params["data"].get("files"):
        return None
    if method.endswith(".setDownloadBehavior"):
        # Not refused, since Playwright makes this call as it connects.
        return {"behavior": "deny"} | {name: params[name] for name in params.keys() & {"browserContextId"}}
    return params


class Gate:
    """Gives each client a session of its own on Chromium's one pipe, which it sees as the browser itself."""

    def __init__(self, reader, writer):
        self._reader = reader
        self._writer = writer
        self._numbers = itertools.count(1)
        self._asked = {}
        # By session: the client, and the session that it sees as the browser.
        self._owners = {}

    async def pump(self):
        """Returns when Chromium has ended."""
        try:
            while True:
                await self._deliver(json.loads((await self._reader.readuntil(b"\0"))[:-1].decode(errors="replace")))
        except (asyncio.IncompleteReadError, ConnectionError):
            for answer in self._asked.values():
                answer.set_exception(ChildProcessError("Chromium has ended"))

    async def _deliver(self, message):
        session = message.get("sessionId")
        if session is None:
            answer = self._asked.pop(message.get("id"), None)
            if answer and not answer.done():
                answer.set_result(message.get("result"))
        elif session in self._owners:
            client, root = self._owners[session]
            if message.get("method") == "Target.attachedToTarget":
                if OWN_URL.match(message["params"]["targetInfo"]["url"]):
                    return
                self._owners[message["params"]["sessionId"]] = client, root
            if session == root:
                del message["sessionId"]
            try:
                await client.send_json(message)
            except ConnectionError:
                pass

    async def _send(self, message):
        self._writer.write(json.dumps(message).encode() + b"\0")
        await self._writer.drain()

    async def _ask(self, method, **params):
        number = next(self._numbers)
        answer = self._asked[number] = asyncio.get_running_loop().create_future()
        await self._send({"id": number, "method": method, "params": params})
        return await answer

    async def await_page(self):
        while not any(it["type"] == "page" for it in (await self._ask("Target.getTargets"))["targetInfos"]):
            await asyncio.sleep(0.05)

    def app(self):
        application = web.Application(middlewares=[no_pages])
        application.add_routes(
            [web.get("/json/version{slash:/?}", self._version), web.get("/devtools/browser", self._converse)]
        )
        return application

    async def _version(self, request):
        version = await self._ask("Browser.getVersion")
        return web.json_response(
            {
                "Browser": version["product"],
                "Protocol-Version": version["protocolVersion"],
                "User-Agent": version["userAgent"],
                "webSocketDebuggerUrl": f"ws://{request.host}/devtools/browser",
            }
        )

    async def _converse(self, request):
        client = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await client.prepare(request)
        root = (await self._ask("Target.attachToBrowserTarget"))["sessionId"]
        self._owners[root] = client, root
        try:
            async for frame in client:
                if frame.type == WSMsgType.TEXT:
                    await self._pass(frame.json(), client, root)
        finally:
            self._owners = {session: owner for session, owner in self._owners.items() if owner[1] != root}
            await asyncio.shield(self._ask("Target.detachFromTarget", sessionId=root))
        return client

    async def _pass(self, call, client, root):
        session = call.get("sessionId") or root
        params = sift(call["method"], call.get("params") or {})
        if self._owners.get(session) != (client, root):
            error = {"code": -32001, "message": "Session with given id not found."}
        elif params is None:
            error = {"code": -32000, "message": f"This browser is for the web alone, and refuses this {call['method']}."}
        else:
            # Written anew, so that Chromium reads nothing that was not sifted.
            await self._send({"id": call["id"], "method": call["method"], "params": params, "sessionId": session})
            return
        await client.send_json({name: call[name] for name in call.keys() & {"id", "sessionId"}} | {"error": error})


@web.middleware
async def no_pages(request, handler):
    """A page that the browser has open can reach this port too."""
    if "origin" in request.headers or request.url.host not in ("127.0.0.1", "localhost"):
        raise web.HTTPForbidden(text="The DevTools port serves programs in the sandbox, not web pages.")
    return await handler(request)
