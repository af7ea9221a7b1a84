"""Forwards one run's model calls with the key. What may pass is not decided here: the launcher's order says."""

import asyncio
import hmac
import re

import aiohttp
from aiohttp import web
from yarl import URL

CONNECT_SECONDS = 10


class Mask:
    """Takes texts out of a stream. It holds back only an end that could be the start of one."""

    def __init__(self, texts):
        self._texts = sorted((text.encode() for text in texts), key=len, reverse=True)
        self.rest = b""

    def whole(self, data):
        for text in self._texts:
            data = data.replace(text, b"***")
        return data

    def feed(self, chunk):
        data = self.whole(self.rest + chunk)
        cut = max(0, len(data) - len(self._texts[0])) if self._texts else len(data)
        while cut < len(data) and not any(text.startswith(data[cut:]) for text in self._texts):
            cut += 1
        self.rest = data[cut:]
        return data[:cut]


class Relay:
    def __init__(self, order):
        self._order = order
        self._rules = order["rules"]
        self._mask = Mask(order["hiddenInErrors"])
        self._model = None

    def serve(self, server, ready):
        asyncio.run(self._serve(server, ready))

    async def _serve(self, server, ready):
        self._model = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=self._rules["maxCalls"]),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            skip_auto_headers=["accept", "content-type", "user-agent"],
        )
        runner = web.ServerRunner(web.Server(self._handle, access_log=None, auto_decompress=False))
        await runner.setup()
        await web.SockSite(runner, server).start()
        ready()
        await asyncio.Event().wait()

    async def _handle(self, request):
        bearer = re.sub("(?i)^bearer ", "", request.headers.get("authorization", ""))
        token = request.headers.get("x-api-key", bearer).encode(errors="replace")
        # The path as it was sent, which is never decoded: no other spelling of it passes.
        path, _, query = request.raw_path.partition("?")
        prefix = self._order["prefix"]
        if not (hmac.compare_digest(token, self._order["token"].encode()) and path.startswith(prefix + "/")):
            return self._refuse("stranger")
        if request.headers.get("upgrade", "").lower() == "websocket":
            return self._refuse("webSocket")
        path = path.removeprefix(prefix)
        route = next((it for it in self._order["routes"] if re.fullmatch(it["call"], f"{request.method} {path}")), None)
        if route is None:
            return self._refuse("unknownCall")
        if (request.content_length or 0) > self._rules["maxRequestBytes"]:
            return self._refuse("tooLarge")
        kept = [it for it in self._rules["keptParameters"] if it in query.split("&")]
        query = "&".join(self._order["parameters"] + kept)
        return await self._forward(request, URL(route["base"] + path + (query and "?" + query), encoded=True))

    async def _forward(self, request, url):
        headers = [it for it in request.headers.items() if re.fullmatch(self._rules["toModel"], it[0], re.I)]
        key = self._order["key"]
        headers.append(("x-api-key", key) if "x-api-key" in request.headers else ("authorization", "Bearer " + key))
        headers.append(("accept-encoding", "identity"))
        body = self._bounded(request.content, self._rules["maxRequestBytes"]) if request.body_exists else None
        response = web.StreamResponse()
        try:
            async with self._model.request(request.method, url, headers=headers, data=body, allow_redirects=False) as reply:
                if reply.status // 100 == 3:
                    return self._refuse("redirect")
                if reply.status // 100 != 2:
                    # An error may quote the key in any spelling, so it is read whole.
                    error = b"".join([it async for it in self._bounded(reply.content, self._rules["maxErrorBytes"])])
                    return web.Response(status=reply.status, headers=self._head(reply), body=self._mask.whole(error))
                response = web.StreamResponse(status=reply.status, headers=self._head(reply))
                await response.prepare(request)
                mask = Mask(self._order["hiddenInReplies"])
                async for chunk in reply.content.iter_any():
                    if passed := mask.feed(chunk):
                        await response.write(passed)
                await response.write_eof(mask.rest)
        except (aiohttp.ClientError, OSError, asyncio.TimeoutError) as failure:
            if not response.prepared:
                # Other failures may quote what the model or the holder sent.
                cause = failure if isinstance(failure, aiohttp.ClientConnectorError) else type(failure).__name__
                return self._refuse("noAnswer", f" {cause}")
            if request.transport:
                # So that the agent sees a stream that was cut.
                request.transport.close()
        return response

    @staticmethod
    async def _bounded(stream, limit):
        async for chunk in stream.iter_any():
            limit -= len(chunk)
            if limit < 0:
                raise aiohttp.ClientPayloadError()
            yield chunk

    def _head(self, reply):
        headers = [
            (name, self._mask.whole(value.encode(errors="replace")).decode())
            for name, value in reply.headers.items()
            # The client has undone any compression.
            if not re.fullmatch(self._rules["notToAgent"] + "|content-encoding", name, re.I)
        ]
        if reply.status == 429 and "retry-after" not in reply.headers:
            headers.append(("retry-after", self._rules["retryAfter"]))
        return headers

    def _refuse(self, reason, detail=""):
        refusal = self._order["refusals"][reason]
        error = refusal["body"]["error"]
        body = refusal["body"] | {"error": error | {"message": error["message"] + detail}}
        return web.json_response(body, status=refusal["status"])
