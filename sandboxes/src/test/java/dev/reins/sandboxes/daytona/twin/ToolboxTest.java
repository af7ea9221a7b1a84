package dev.reins.sandboxes.daytona.twin;

import static dev.reins.sandboxes.daytona.twin.Caller.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The awkward ways of a running sandbox. */
class ToolboxTest {
    private static DaytonaDouble daytona;
    private static Caller api;
    private static Caller box;

    @BeforeAll
    static void start() {
        daytona = DaytonaDouble.start();
        api = new Caller(daytona.apiUrl());
        api.awaitState("/volumes/" + api.post("/volumes", "name", "v").field("id"), "ready");
        box = api.started("volumes", List.of(Map.of("volumeId", "v", "mountPath", "/mnt/v", "subpath", "a/b")));
    }

    @AfterEach
    void heal() {
        daytona.faults().clear();
    }

    @AfterAll
    static void stop() {
        daytona.close();
    }

    @Test
    void theStockSandboxIsNotRootAndHasNoWorkspaceNorUserNamespaces() {
        assertThat(box.run("id -un; pwd; sudo -n id -u; echo ${ZSH_VERSION:+zsh}; ls /workspace; unshare -U true"))
                .startsWith("daytona\n/home/daytona\n0\nzsh\n")
                .contains("No such file", "Operation not permitted");
    }

    @Test
    void executeMergesAndManglesOutputAndFeedsTheScriptOnStdin() {
        var reply = box.post("/process/execute", "command", "printf 'a\\377'; echo b >&2; exit 3");
        assertThat(reply.json()).isEqualTo(JsonObject.of("exitCode", 3, "result", "a\uFFFDb\n"));
        assertThat(box.run("cat\necho swallowed")).isEqualTo("echo swallowed");
        assertThat(box.post("/process/execute", "command", "true", "cwd", "/workspace")
                        .json())
                .isEqualTo(
                        JsonObject.of("exitCode", -1, "result", "fork/exec /usr/bin/zsh: no such file or directory"));
    }

    @Test
    void aTimeoutKillsTheGroupButADisconnectKillsNothing() {
        var left = Caller.HTTP.sendAsync(
                box.request("/process/execute")
                        .POST(HttpRequest.BodyPublishers.ofString("{\"command\": \"sleep 701\"}"))
                        .build(),
                HttpResponse.BodyHandlers.discarding());
        eventually(() -> runs("sleep 701"));
        left.cancel(true);

        var reply = box.post("/process/execute", "command", "sleep 702 & sleep 703", "timeout", 1);

        assertThat(reply.field("code")).isEqualTo("REQUEST_TIMEOUT");
        eventually(() -> !runs("sleep 70[23]"));
        assertThat(runs("sleep 701")).isTrue();
    }

    @Test
    void aSessionSourcesItsCommandsAndReportsNothingAfterExit() {
        String session = session("sourced");
        assertThat(box.post("/process/session", "sessionId", "sourced").status())
                .isEqualTo(409);
        box.post(session + "/exec", "command", "cd /tmp; export A=$$; cat");
        String[] state = box.post(session + "/exec", "command", "printf \"$PWD $A\"")
                .field("output")
                .split("[ \n]");
        assertThat(state[0]).isEqualTo("/tmp");

        String command = begin(session, "exit 4", false);

        eventually(() -> box.run("test -d /proc/" + state[1] + " || echo ended").equals("ended\n"));
        assertThat(box.get(command).json().fieldNames()).containsOnly("id", "command");
        assertThat(box.run("cat ~/.daytona/sessions/sourced/*/cmd.sh")).contains("exit 4");
        assertThat(box.post("/process/session/none/exec", "command", "true").status())
                .isEqualTo(500);
    }

    @Test
    void inputIsEchoedUnlessSuppressedAndNeverEnds() {
        String session = session("input");
        String echoing = begin(session, "echo ready; read line", false);
        String silent = begin(session, "echo ready; read line; echo ${#line}; nohup sleep 704 & cat", true);
        assertThat(box.post(silent + "/input", "data", "early").status()).isEqualTo(500);

        for (String command : List.of(echoing, silent)) {
            eventually(() -> box.get(command + "/logs").text().equals("ready\n"));
            assertThat(box.post(command + "/input", "data", "secret").status()).isEqualTo(204);
        }

        eventually(() -> runs("sleep 704") && box.get(silent + "/logs").text().equals("ready\n6\n"));
        assertThat(box.get(echoing + "/logs").text()).isEqualTo("ready\nsecret\n");
        assertThat(box.get(echoing).json().getInteger("exitCode")).isZero();
        assertThat(box.post(echoing + "/input", "data", "late").status()).isEqualTo(410);
        assertThat(runs("cat")).isTrue();
        assertThat(box.delete(session).status()).isEqualTo(204);
        eventually(() -> !runs("sleep 704|cat"));
    }

    @Test
    void logsComeInThreeFormatsAndFramesCutMarkers() throws Exception {
        String logs = begin(session("logs"), "printf 'one\\ntwo'", false) + "/logs";
        String marked = "\1\1\1one\n\1\1\1two\n";

        assertThat(box.get(logs + "?follow=true").text()).isEqualTo("one\ntwo\n");
        assertThat(box.get(logs, "X-Daytona-Split-Output", "true").text()).isEqualTo(marked);
        assertThat(box.get(logs, "X-Daytona-SDK-Version", "0.167.0").json())
                .isEqualTo(JsonObject.of("output", marked, "stdout", "one\ntwo\n", "stderr", ""));
        assertThat(frames(logs)).containsExactly("\1\1", marked.substring(2));
        daytona.faults().closeLogsEarly();
        assertThat(String.join("", frames(logs))).isEqualTo("\1\1\1one\n");
    }

    @Test
    void downloadsHonourRangeUntilToldNotTo() {
        assertThat(box.send("POST", "/files/upload-v2?path=new/digits", "0123456789")
                        .status())
                .isEqualTo(200);
        String download = "/files/download?path=new/digits";

        var part = box.get(download, "Range", "bytes=7-");
        assertThat(part.text()).isEqualTo("789");
        assertThat(part.headers().firstValue("Content-Range")).contains("bytes 7-9/10");
        assertThat(box.get(download, "Range", "bytes=10-").status()).isEqualTo(416);
        assertThat(box.get("/files/download?path=/etc/shadow").status()).isEqualTo(403);
        assertThat(box.get("/files/download?path=~/new/digits"))
                .extracting("status", "text")
                .containsExactly(404, "");
        daytona.faults().ignoreRange();
        assertThat(box.get(download, "Range", "bytes=7-").text()).isEqualTo("0123456789");
        daytona.faults().on("GET /files/download").cutAfter(4);
        assertThatThrownBy(() -> box.get(download)).isInstanceOf(UncheckedIOException.class);
    }

    @Test
    void aVolumeTakesWholeFilesAndNothingElse() {
        assertThat(box.run("cd /mnt/v; mkdir d; echo old >d/f; echo new >d/f; : >e; cat d/f e; ls; rm e; ls"))
                .isEqualTo("new\nd\ne\nd\n");
        for (String refused : List.of(
                "echo more >>f",
                "mv f g",
                "ln -s f g",
                "ln f g",
                "chmod 755 f",
                "sudo chown 1 f",
                "touch -c f",
                "./f",
                "echo x | dd of=f seek=1 bs=1 conv=notrunc")) {
            assertThat(box.run("cd /mnt/v/d; (" + refused + ") 2>/dev/null || echo refused"))
                    .as(refused)
                    .isEqualTo("refused\n");
        }
        assertThat(daytona.volumeDirectory("v").resolve("a/b/d/f")).hasContent("new");
        assertThat(box.run("seq 500000 | tee big >/mnt/v/big; cmp big /mnt/v/big && echo same"))
                .isEqualTo("same\n");
    }

    @Test
    void faultsStrikeBeforeOrAfterTheEffect() {
        daytona.faults().on("POST /process/execute").containing("tally").answer(502);
        daytona.faults().on("POST /process/execute").containing("tally").loseReply();

        assertThat(box.post("/process/execute", "command", "echo 1 >>tally"))
                .extracting("status", "text")
                .containsExactly(502, "");
        assertThatThrownBy(() -> box.run("echo 2 >>tally")).isInstanceOf(UncheckedIOException.class);

        assertThat(box.run("cat tally")).isEqualTo("2\n");
        assertThat(daytona.calls("POST /process/.*"))
                .filteredOn(call -> call.body().contains("tally"))
                .hasSize(3);
        assertThat(box.get("/version", "Authorization", "Bearer wrong").field("code"))
                .isEqualTo("UNAUTHORIZED");
    }

    private static boolean runs(String pattern) {
        return !box.run("pgrep -xf '" + pattern + "'").isEmpty();
    }

    private static String session(String id) {
        assertThat(box.post("/process/session", "sessionId", id).status()).isEqualTo(201);
        return "/process/session/" + id;
    }

    private static String begin(String session, String command, boolean silent) {
        var reply = box.post(session + "/exec", "command", command, "runAsync", true, "suppressInputEcho", silent);
        assertThat(reply.status()).isEqualTo(202);
        return session + "/command/" + reply.field("cmdId");
    }

    private static List<String> frames(String logs) throws Exception {
        List<String> frames = new CopyOnWriteArrayList<>();
        var closed = new CompletableFuture<Integer>();
        Caller.HTTP
                .newWebSocketBuilder()
                .header("Authorization", "Bearer " + DaytonaDouble.API_KEY)
                .header("X-Daytona-Split-Output", "true")
                .buildAsync(
                        URI.create(box.base().replace("http:", "ws:") + logs + "?follow=true"),
                        new WebSocket.Listener() {
                            @Override
                            public CompletionStage<?> onBinary(WebSocket socket, ByteBuffer data, boolean last) {
                                frames.add(UTF_8.decode(data).toString());
                                socket.request(1);
                                return null;
                            }

                            @Override
                            public CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
                                closed.complete(status);
                                return null;
                            }
                        })
                .get(30, TimeUnit.SECONDS);
        assertThat(closed.get(30, TimeUnit.SECONDS)).isEqualTo(1000);
        return frames;
    }
}
