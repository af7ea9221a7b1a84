package dev.reins.system.guard;

import static dev.reins.sandboxes.FencingToken.FIRST;
import static dev.reins.system.guard.Shells.output;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.reins.launcher.holder.GuardOrder;
import dev.reins.sandboxes.*;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Restraints;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.SandboxSpec;
import dev.reins.sandboxes.daytona.*;
import dev.reins.sandboxes.daytona.DaytonaAccount;
import dev.reins.sandboxes.daytona.DaytonaProvider;
import dev.reins.sandboxes.daytona.DaytonaSettings;
import dev.reins.sandboxes.daytona.twin.Call;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.docker.DockerProvider;
import dev.reins.sandboxes.docker.DockerSettings;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.sandboxes.fixture.SandboxImage;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Reins;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The image's second user and its key holder, with no launcher and no agent. */
@Tag("image")
class GuardIT {
    private static final String KEY = "sk-the-real-key-0123456789";
    private static final String TOKEN = "reins-token";
    private static final String HOLD = "sudo -n -u guard -g guard-keys /opt/reins/guard/launch hold";
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final List<HttpExchange> CALLS = new CopyOnWriteArrayList<>();

    @AutoClose
    private static DaytonaDouble daytona;

    @AutoClose
    private static DaytonaProvider provider;

    private static HttpServer model;
    private static volatile HttpHandler answer;
    private static Sandbox sandbox;

    @BeforeAll
    static void start() throws IOException {
        String image = SandboxImage.base();
        daytona = DaytonaDouble.start();
        daytona.registerSnapshot("guarded", image);
        provider = new DaytonaProvider(
                new DaytonaAccount(URI.create(daytona.apiUrl()), () -> DaytonaDouble.API_KEY, null),
                DaytonaSettings.DEFAULT);
        sandbox = create("shared");
        model = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        model.createContext("/", exchange -> {
            try (exchange) {
                CALLS.add(exchange);
                answer.handle(exchange);
            }
        });
        model.start();
    }

    @AfterAll
    static void stop() {
        model.stop(0);
    }

    @BeforeEach
    void echo() {
        CALLS.clear();
        answer = exchange ->
                reply(exchange, 200, new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    }

    @Test
    void sudoStartsTheOneLauncherAndNothingElse() throws Exception {
        assertThat(output(sandbox, """
                launch=/opt/reins/guard/launch
                try() { sudo -n "$@" </dev/null >/dev/null 2>&1 && echo "ran $*"; }
                try true; try -u guard true; try -u guard -g guard-keys sh; try -u guard -s; try -u guard -i
                try $launch identity; try -g guard-keys $launch identity; try -u guard $launch identity
                try -u guard -g guard-keys $launch identity more; try -u guard -g guard-keys $launch
                try -u guard -g guard-keys PYTHONPATH=/tmp $launch identity; try -E -u guard -g guard-keys $launch identity
                try -u guard -g guard-keys $launch identity
                find /opt/reins /etc/sudoers.d /usr/lib/python3 ! -type l -writable 2>/dev/null
                getent passwd guard | cut -d : -f 7
                """))
                .isEqualTo("ran -u guard -g guard-keys /opt/reins/guard/launch identity\n/usr/sbin/nologin\n");
    }

    @Test
    void theHolderIsClosedToTheAgentAndToTheBrowserAndInheritsNothing() throws Exception {
        int port = hold(sandbox);
        String pid = asUser("shared", "root", "cut -d ' ' -f 1 /var/lib/reins-guard/alive");
        assertThat(asUser(
                        "shared",
                        "root",
                        "cd /proc/%s; stat -c '%%a %%U' /home/guard; stat -c %%U mem; grep Umask status; grep core limits"
                                .formatted(pid)))
                .matches("700 guard\nroot\nUmask:\\s+0077\nMax core file size +0 +0 +bytes");
        String pry =
                "for file in /proc/%1$s/environ /proc/%1$s/mem /var/lib/reins-guard/identity; do (: <$file) 2>&1 | grep -c denied; done"
                        .formatted(pid);
        assertThat(List.of(asUser("shared", "agent", pry), asUser("shared", "guard", pry)))
                .containsOnly("1\n1\n1");
        String hostPid = Podman.shared()
                .run("top", container("shared"), "pid", "hpid")
                .lines()
                .map(line -> line.strip().split("\\s+", -1))
                .filter(pids -> pids[0].equals(pid))
                .findFirst()
                .orElseThrow()[1];
        assertThat(Files.readString(Path.of("/proc", hostPid, "environ")))
                .isEqualTo("PATH=/usr/bin:/bin\0LANG=C.UTF-8\0HOME=/nonexistent\0");
        assertThat(send(call(port, "/run/v1/responses")).statusCode()).isEqualTo(200);
    }

    @Test
    void theOrderGoesOnceToStdinUnechoedAndIsKeptNowhere() throws Exception {
        int before = daytona.calls().size();
        hold(sandbox);
        List<Call> calls = daytona.calls().stream().skip(before).toList();
        String order = lastOrder();
        assertThat(calls)
                .filteredOn(call -> call.body().contains(order))
                .singleElement()
                .matches(call -> call.line().endsWith("/input"));
        assertThat(calls)
                .filteredOn(call -> call.line().endsWith("/exec"))
                .singleElement()
                .matches(
                        call -> Api.parse(call.body()).path("suppressInputEcho").asBoolean());
        assertThat(calls.toString() + new String(Base64.getDecoder().decode(order), UTF_8))
                .doesNotContain(KEY);
        assertThat(asUser(
                        "shared",
                        "root",
                        "grep -rlsF -D skip -e %s -e '%s' /etc /home /root /run /tmp /var /workspace; true"
                                .formatted(KEY, order.substring(0, 80))))
                .isEmpty();
    }

    @Test
    void aCallNeedsBothTheTokenAndTheRunsId() throws Exception {
        int port = hold(sandbox);
        assertThat(List.of(
                        send(call(port, "/run/v1/responses").setHeader("authorization", "Bearer other")),
                        send(call(port, "/other/v1/responses")),
                        send(call(port, "/v1/responses"))))
                .allMatch(reply -> reply.statusCode() == 401);
        assertThat(CALLS).isEmpty();
    }

    @Test
    void theHolderEndsAtItsDeadline() throws Exception {
        int port = sandbox.guard().orElseThrow().hold(order(Duration.ofSeconds(8)));
        assertThat(isServed(port)).isTrue();
        Reins.eventually().pollInterval(Duration.ofMillis(250)).until(() -> !isServed(port));
    }

    @Test
    void anOverheardOrderDoesNotBringAnEndedHolderBack() throws Exception {
        int port = hold(sandbox);
        String order = lastOrder();
        sandbox.guard().orElseThrow().release();
        assertThat(isServed(port)).isFalse();
        assertThat(output(sandbox, Specs.sh(HOLD + "; pgrep -u guard").stdin((order + "\n").getBytes(UTF_8))))
                .isEqualTo("@port " + port + "\n");
    }

    @Test
    void aLaterOwnerBelievesOnlyWhatTheSandboxSaidBeforeItsFirstJob() throws Exception {
        output(create("lying"), "sed -i /guarded/d /var/tmp/reins/facts");
        Sandbox later = provider.find("lying", new FencingToken(1, 1)).orElseThrow();
        assertThat(isServed(hold(later))).isTrue();

        // From here on, another key answers in the guard's place.
        output(later, "echo @guarded >>/var/tmp/reins/facts");
        asUser("lying", "root", "rm /var/lib/reins-guard/identity");
        Sandbox last = provider.find("lying", new FencingToken(2, 1)).orElseThrow();
        assertThatIOException().isThrownBy(() -> hold(last)).withMessageContaining("not sealed for");
    }

    @Test
    void onlyTheLaunchersCallsAndHeadersPass() throws Exception {
        int port = hold(sandbox);
        assertThat(send(call(port, "/run/v1/responses?beta=true&host=x")
                                .header("x-forwarded-host", "x")
                                .header("x-codex-turn", "1"))
                        .body())
                .isEqualTo("asked");
        send(call(port, "/run/v1/messages").header("x-api-key", TOKEN));
        for (String path : List.of("/files", "/responses/../files", "/%72esponses", "/responses/")) {
            assertThat(send(call(port, "/run/v1" + path)).statusCode()).as(path).isEqualTo(404);
        }
        assertThat(CALLS)
                .extracting(call -> call.getRequestURI().toString())
                .containsExactly("/api/responses?v=1&beta=true", "/api/v1/messages?v=1");
        assertThat(CALLS.getFirst().getRequestHeaders())
                .containsEntry("Authorization", List.of("Bearer " + KEY))
                .containsKey("X-codex-turn")
                .doesNotContainKey("X-forwarded-host");
        assertThat(CALLS.getLast().getRequestHeaders())
                .containsEntry("X-api-key", List.of(KEY))
                .doesNotContainKey("Authorization");
    }

    @Test
    void theKeyNeverComesBackAndNoRedirectIsFollowed() throws Exception {
        HttpRequest.Builder call = call(hold(sandbox), "/run/v1/responses");
        var read = new CountDownLatch(1);
        answer = exchange -> {
            reply(exchange, 200, "before " + KEY.substring(0, 9));
            Reins.eventually().until(() -> read.getCount() == 0);
            exchange.getResponseBody().write((KEY.substring(9) + " after s").getBytes(UTF_8));
        };
        try (InputStream stream = HTTP.send(call.build(), HttpResponse.BodyHandlers.ofInputStream())
                .body()) {
            assertThat(stream.readNBytes(7)).asString(UTF_8).isEqualTo("before ");
            read.countDown();
            assertThat(stream).hasContent("*** after s");
        }

        answer = exchange -> {
            exchange.getResponseHeaders().add("x-key", KEY);
            reply(exchange, 429, "no " + HexFormat.of().formatHex(KEY.getBytes(UTF_8)));
        };
        HttpResponse<String> error = send(call);
        assertThat(error.body()).isEqualTo("no ***");
        assertThat(error.headers().map())
                .containsEntry("x-key", List.of("***"))
                .containsEntry("retry-after", List.of("5"));

        answer = exchange -> {
            exchange.getResponseHeaders().add("location", "/elsewhere");
            reply(exchange, 307, "");
        };
        assertThat(send(call).body()).contains("does not follow");
        assertThat(CALLS).hasSize(3);
    }

    @Test
    void packagesAreRefusedWithARemedyWhereThereIsNoRoot() {
        assertThatIOException()
                .isThrownBy(() -> output(sandbox, Specs.sh("true").restraints(Restraints.AS_ROOT)))
                .withMessageContainingAll("Installing packages needs root", "leave workspace.packages out");
    }

    @Test
    void onDockerARequestGetsNoWayToRootAndItsOwnImageIsNotBelieved() throws Exception {
        String image = SandboxImage.base();
        try (var usual = docker(image);
                var other = docker(Podman.STOCK_IMAGE)) {
            Sandbox guarded = usual.create("guarded", FIRST);
            assertThat(isServed(hold(guarded))).isTrue();
            assertThat(output(
                            guarded,
                            Specs.sh("echo $APT_CONFIG $http_proxy")
                                    .env(Map.of("APT_CONFIG", "/tmp/apt", "http_proxy", "kept"))
                                    .restraints(Restraints.AS_ROOT)))
                    .isEqualTo("kept\n");
            assertThat(output(guarded, "find /etc ! -type l -writable 2>/dev/null"))
                    .isEmpty();
            Podman.shared()
                    .run("exec", "guarded", "sh", "-c", "echo 'agent ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/wide");
            assertThat(guarded.guard()).isEmpty();
            assertThat(other.create("requested", FIRST, new SandboxSpec(image, null, null, null))
                            .guard())
                    .isEmpty();
        } finally {
            Podman.shared().run("rm", "--force", "--ignore", "--time=0", "guarded", "requested");
        }
    }

    private static DockerProvider docker(String image) {
        return new DockerProvider(new DockerSettings(Podman.shared().host(), image, "host", null, null, null));
    }

    private static Sandbox create(String name) throws IOException {
        return provider.create(name, FIRST, new SandboxSpec(null, "guarded", null, null));
    }

    private static String container(String name) {
        return "daytona-"
                + daytona.sandboxes().stream()
                        .filter(it -> it.getString("name").equals(name))
                        .findFirst()
                        .orElseThrow()
                        .getString("id");
    }

    private static String asUser(String name, String user, String script) {
        return Podman.shared()
                .run("exec", "--user=" + user, "--workdir=/", container(name), "sh", "-c", script)
                .strip();
    }

    private static byte[] order(Duration life) throws IOException {
        URI baseUrl = URI.create(
                "http://127.0.0.1:%d/api?v=1".formatted(model.getAddress().getPort()));
        return GuardOrder.of("run", TOKEN, baseUrl, KEY, Instant.now().plus(life));
    }

    private static int hold(Sandbox in) throws IOException {
        return in.guard().orElseThrow().hold(order(Duration.ofMinutes(10)));
    }

    private static String lastOrder() {
        return Api.parse(daytona.calls("POST .*/input").getLast().body())
                .path("data")
                .asText()
                .strip();
    }

    private static HttpRequest.Builder call(int port, String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Reins.PATIENCE)
                .header("authorization", "Bearer " + TOKEN)
                .POST(HttpRequest.BodyPublishers.ofString("asked"));
    }

    private static HttpResponse<String> send(HttpRequest.Builder call) throws IOException, InterruptedException {
        return HTTP.send(call.build(), HttpResponse.BodyHandlers.ofString());
    }

    private static boolean isServed(int port) throws InterruptedException {
        try {
            return send(call(port, "/run/v1/responses")).body().equals("asked");
        } catch (IOException _) {
            return false;
        }
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        exchange.getRequestBody().readAllBytes();
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.getResponseBody().flush();
    }
}
