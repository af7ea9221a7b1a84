"""Serves noVNC, and joins it to the display's VNC server, which takes no input."""

import asyncio
from pathlib import Path

from aiohttp import WSMsgType, web

NOVNC = Path("/usr/share/novnc")


def app(vnc_socket):
    # By a list, so that no spelling of a path leads to another of this user's files.
    files = {f"/{file.relative_to(NOVNC)}": file for file in NOVNC.rglob("*") if file.is_file()}

    async def page(request):
        if request.path not in files:
            raise web.HTTPNotFound()
        return web.FileResponse(files[request.path])

    async def display(request):
        viewer = web.WebSocketResponse(protocols=["binary"], compress=False)
        await viewer.prepare(request)
        reader, writer = await asyncio.open_unix_connection(vnc_socket)

        async def show():
            while chunk := await reader.read(1 << 16):
                await viewer.send_bytes(chunk)
            await viewer.close()

        showing = asyncio.create_task(show())
        try:
            async for message in viewer:
                if message.type == WSMsgType.BINARY:
                    writer.write(message.data)
                    await writer.drain()
        finally:
            showing.cancel()
            writer.close()
        return viewer

    application = web.Application()
    application.add_routes([web.get("/websockify", display), web.get("/{path:.*}", page)])
    return application
