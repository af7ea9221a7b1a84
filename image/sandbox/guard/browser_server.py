"""Starts Chromium on a display of its own unless it is up, and prints the viewer's port and the DevTools port."""

import asyncio
import os
import secrets
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from slot import Slot, listener, port_of

CHROMIUM = Path("/usr/lib/chromium/chromium")
HOME = Path.home()
SCRATCH = HOME / "browser"
VNC_SOCKET = SCRATCH / "vnc"
LIFE_SECONDS = 55 * 60
START_SECONDS = 60
WIDTH, HEIGHT = 1280, 800
# Some of Chromium's calls home have no switch, only an address. Port 1 is one to which it refuses to connect.
NOWHERE = "http://127.0.0.1:1"
FLAGS = [
    # Its own sandbox needs user namespaces, which containers lack.
    "--no-sandbox",
    "--remote-debugging-pipe",
    f"--user-data-dir={SCRATCH}/profile",
    "--window-position=0,0",
    f"--window-size={WIDTH},{HEIGHT}",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--disable-features=AimEnabled,AutofillServerCommunication,MediaRouter,OptimizationHints,PreconnectToSearch"
    # Parts of its own window, which clients would take for tabs.
    ",WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    f"--gaia-url={NOWHERE}",
    f"--gcm-checkin-url={NOWHERE}",
    f"--component-updater=url-source={NOWHERE}",
    "about:blank",
]


async def spawn(*command, **options):
    """It ends when this process does."""
    return await asyncio.create_subprocess_exec("setpriv", "--pdeathsig=KILL", *command, **options)


async def start_display():
    authority = SCRATCH / "xauthority"
    cookie = secrets.token_hex(16)

    def authorize(display):
        subprocess.run(["xauth", "-f", authority, "-"], input=f"add {display} . {cookie}\n", text=True, check=True)

    # The server takes any display's cookie. It listens on the abstract socket alone: /tmp is open to the agent.
    authorize(":0")
    options = f"-displayfd 1 -screen 0 {WIDTH}x{HEIGHT}x24 -nolisten tcp -nolisten unix -noreset -auth {authority}"
    xvfb = await spawn("Xvfb", *options.split(), stdout=subprocess.PIPE)
    display = f":{int(await xvfb.stdout.readline())}"
    authorize(display)
    os.environ.update(DISPLAY=display, XAUTHORITY=str(authority))


async def start_vnc():
    only_socket = f"-unixsock {VNC_SOCKET} -rfbport 0 -rfbportv6 -1 -no6"
    options = f"-norc {only_socket} -viewonly -forever -shared -nopw -safer -nocmds -nosel -noshm"
    vnc = await spawn("x11vnc", *options.split())
    while not VNC_SOCKET.exists():
        if vnc.returncode is not None:
            raise ChildProcessError(f"x11vnc ended with status {vnc.returncode}")
        await asyncio.sleep(0.02)


async def start_chromium():
    """Returns the streams of its DevTools pipe. It has no port of its own, which would be a way around the gate."""
    ours, its = socket.socketpair()
    with its:
        await spawn("sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null', "sh", CHROMIUM, *FLAGS, stdin=its)
    return await asyncio.open_connection(sock=ours, limit=256 << 20)


async def serve(viewer_server, devtools_server, ready):
    # Only here, as they take longer to load than it takes to find that the browser is up.
    from aiohttp import web

    import viewer
    from devtools import Gate

    async with asyncio.timeout(START_SECONDS):
        await start_display()
        gate = Gate(*await start_chromium())
        pump = asyncio.create_task(gate.pump())
        await start_vnc()
        await gate.await_page()
        for app, server in (viewer.app(VNC_SOCKET), viewer_server), (gate.app(), devtools_server):
            runner = web.AppRunner(app, access_log=None)
            await runner.setup()
            await web.SockSite(runner, server).start()
    ready()
    await pump
    # Without waiting for those who are still connected.
    os._exit(0)


def main():
    if not CHROMIUM.exists():
        sys.exit("This image has no browser. Use one that was built from the target `full`.")
    with Slot(HOME) as slot:
        address = slot.address()
        if not address:
            shutil.rmtree(SCRATCH, ignore_errors=True)
            SCRATCH.mkdir(exist_ok=True)
            os.environ.update({name: str(SCRATCH) for name in ("HOME", "TMPDIR", "XDG_RUNTIME_DIR")})
            servers = listener(), listener()
            address = " ".join(str(port_of(it)) for it in servers)
            slot.fill(address, LIFE_SECONDS, lambda ready: asyncio.run(serve(*servers, ready)))
    print(address)


main()
