package dev.reins.system.guard;

import static dev.reins.system.guard.Shells.output;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.docker.DockerProvider;
import dev.reins.sandboxes.docker.DockerSettings;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.sandboxes.fixture.SandboxImage;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The image's Chromium, in a sandbox with no network but its own loopback. */
@Tag("image")
class GuardedBrowserIT {
    private static final String NAME = "browsing";
    private static final String SITE = """
            echo '<title>Shop</title><form action=found.html><input name=q></form><a id=get href=found.html download>get</a><input type=file id=file>' >index.html
            echo '<body><script>document.write("found " + location.search)</script>' >found.html
            python3 -m http.server -b 127.0.0.1 8000 >/dev/null 2>&1 &
            until curl -so /dev/null 127.0.0.1:8000; do sleep 0.1; done
            """;

    @AutoClose
    private static DockerProvider docker;

    private static Sandbox sandbox;

    @BeforeAll
    static void start() throws Exception {
        docker = new DockerProvider(
                new DockerSettings(Podman.shared().host(), SandboxImage.full(), "none", null, null, null));
        sandbox = docker.create(NAME, FencingToken.FIRST);
        assertThat(output(sandbox, "pgrep -u guard")).as("what runs unasked").isEmpty();
        // Apart from any job, as a viewer starts it, so that it lasts for all the tests.
        Podman.shared().run("exec", "--user=agent", NAME, "/opt/reins/guard/browser-service");
    }

    @AfterAll
    static void stop() throws IOException {
        docker.destroy(NAME);
    }

    @Test
    void anAgentDrivesItFromAShell() throws Exception {
        assertThat(output(sandbox, SITE + """
                browser open 127.0.0.1:8000
                browser type input shoes
                browser enter
                until browser text 2>/dev/null | grep found; do :; done
                browser eval '[1 + 1]'
                browser screenshot shot.png && head -c 4 shot.png | tail -c 3
                echo; ps -o user= -C chromium,Xvfb,x11vnc | sort -u
                browser click '#none'
                """))
                .isEqualTo("Shop\nfound ?q=shoes\n[2]\nPNG\nguard\nbrowser: Nothing that can be seen matches #none.\n");
    }

    @Test
    void aPersonIsServedTheDisplayAndNoOtherFile() throws Exception {
        assertThat(output(sandbox, """
                set -- $(/opt/reins/guard/browser-service)
                for path in "$2" /core/rfb.js /vendor/pako/lib/zlib/inflate.js /../../../home/guard/alive; do
                  curl --path-as-is -so /dev/null -w '%{http_code} ' "127.0.0.1:$1$path"
                done
                python3 - "$1" <<'END'
                import aiohttp, asyncio, sys
                async def main():
                    async with aiohttp.ClientSession() as http, http.ws_connect(f"http://127.0.0.1:{sys.argv[1]}/websockify") as vnc:
                        print((await vnc.receive_bytes()).decode(), end="")
                asyncio.run(main())
                END
                """)).isEqualTo("200 200 200 404 RFB 003.008\n");
    }

    @Test
    void itListensOnLoopbackForTheViewerAndTheGateAlone() throws Exception {
        assertThat(output(sandbox, "awk '$4 == \"0A\" { print $2 }' /proc/net/tcp /proc/net/tcp6 | cut -d : -f 1"))
                .isEqualTo("0100007F\n0100007F\n");
    }

    @Test
    void drivingItNeitherReadsNorWritesItsUsersFiles() throws Exception {
        assertThat(output(sandbox, SITE + """
                browser open 127.0.0.1:8000
                mkdir -m 777 /tmp/drop
                python3 - "$(browser endpoint)" <<'END'
                import aiohttp, asyncio, sys
                async def main():
                    async with aiohttp.ClientSession() as http, http.ws_connect(sys.argv[1] + "/devtools/browser") as cdp:
                        session, events = {}, []
                        async def call(method, **params):
                            await cdp.send_json({"id": 1, "method": method, "params": params} | session)
                            while "id" not in (reply := await cdp.receive_json()):
                                events.append(reply)
                            return reply.get("result") or reply.get("error", {}).get("message", "")
                        page = next(it for it in (await call("Target.getTargets"))["targetInfos"] if it["type"] == "page")
                        await call("Browser.setDownloadBehavior", behavior="allow", downloadPath="/tmp/drop")
                        session = await call("Target.attachToTarget", targetId=page["targetId"], flatten=True)
                        file = "/home/guard/alive"
                        for method, params in [
                            ("Page.navigate", {"url": "file://" + file}),
                            ("Page.navigate", {"url": "view-source:file://" + file}),
                            ("Target.createTarget", {"url": "chrome://settings"}),
                            ("DOM.setFileInputFiles", {"files": [file], "nodeId": 1}),
                            ("Input.dispatchDragEvent", {"type": "drop", "x": 1, "y": 1, "data": {"items": [], "files": [file]}}),
                            ("Extensions.loadUnpacked", {"path": "/workspace"}),
                            ("Target.sendMessageToTarget", {"message": "{}"}),
                            ("Target.exposeDevToolsProtocol", {"targetId": page["targetId"]}),
                        ]:
                            if "refuses" not in await call(method, **params):
                                print("passed", method)
                        await call("Page.enable")
                        await call("Runtime.evaluate", expression="get.click()", userGesture=True)
                        while not (ends := [it for it in events if it["params"].get("state") in ("canceled", "completed")]):
                            events.append(await cdp.receive_json())
                        print(ends[0]["params"]["state"])
                asyncio.run(main())
                END
                ls /tmp/drop
                curl -so /dev/null -w '%{http_code}' -H 'Origin: http://127.0.0.1:8000' "$(browser endpoint)/json/version"
                """)).isEqualTo("Shop\ncanceled\n403");
    }

    @Test
    void itsPolicyRefusesFilesEvenWithoutTheGate() throws Exception {
        assertThat(
                        output(
                                sandbox,
                                "echo plain-words >/tmp/page.txt; chromium --headless --no-sandbox --dump-dom file:///tmp/page.txt 2>/dev/null; echo ended"))
                .contains("ended")
                .doesNotContain("plain-words");
    }
}
