package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.artifacts.DirectoryStore;
import dev.reins.cli.client.Trust;
import dev.reins.gateway.Gateway;
import dev.reins.gateway.GatewaySettings;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.schemas.kafka.Cluster;
import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.ApiSocket;
import dev.reins.system.fixture.Docker;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Issuer;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.specs.Spec;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Route;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One server over TLS, and a second gateway in this process, whose router lists the routes. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AccessIT {
    private static final String RUN = "acmes-run";
    private static final String PRIVATE = "for-acme-alone";
    private static final String PAGE = "https://app.example.com";
    private static final Map<String, String> SCOPES = Map.of(
            "",
            "run",
            "/events",
            "events",
            "/journal",
            "journal",
            "/stdout",
            "journal",
            "/patch",
            "patch",
            "/artifacts/a",
            "artifacts",
            "/files/a",
            "files");

    /** Which count on the tenants having no other runs. */
    private static final int AFTER_THE_WALKS = Order.DEFAULT + 1;

    private static Issuer issuer;
    private static Reins reins;
    private static Cluster cluster;
    private static Vertx vertx;
    private static Gateway second;
    private static Api viaSecond;
    private static Api nobody;
    private static Api acme;
    private static Api other;

    @BeforeAll
    static void start() throws Exception {
        issuer = new Issuer();
        reins = new Reins("access");
        String selfSign =
                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
        Exited.run(
                        new ProcessBuilder(selfSign.split(" "))
                                .directory(reins.data().toFile()),
                        "")
                .successfully();
        reins.config("""
                secrets: { A: { env: A, tenants: [acme] }, B: { env: B }, C: { env: C }, OWN: { env: A, tenants: [acme] }, KEY: { env: KEY } }
                models: { codex: { baseUrl: "http://model.invalid/v1", keySecret: KEY } }
                launcher: { providers: [local, docker] }
                providers: { docker: { host: "%3$s", image: "%4$s", network: none } }
                tenants:
                  acme: { tokenSecret: A }
                  other: { tokenSecret: B }
                  small: { tokenSecret: C, requestsPerSecond: 1, maxSockets: 1, maxAttachments: 1 }
                gateway:
                  tls: { certificate: %1$s/cert.pem, key: %1$s/key.pem, ca: %1$s/cert.pem }
                  oidc: { issuer: "%2$s", audience: reins }
                  allowedOrigins: ["HTTPS://App.example.com:443/"]
                  failedAuthPerSecond: 3
                """.formatted(reins.data(), issuer.url(), Podman.shared().host(), Podman.STOCK_IMAGE));
        Stream.of("A", "B", "C", "KEY").forEach(name -> reins.env(name, name.repeat(20)));
        reins.start();
        HttpClient http = HttpClient.newBuilder()
                .sslContext(Trust.only(reins.info().path("ca").asText()))
                .build();
        nobody = new Api(reins.api().url(), null, http);
        acme = nobody.withToken("A".repeat(20));
        other = nobody.withToken("B".repeat(20));
        acme.submit(Request.shell("echo %s | tee a".formatted(PRIVATE))
                .with("runId", RUN)
                .with("artifacts", List.of("a")));
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        cluster = reins.cluster();
        vertx = Vertx.vertx();
        var settings =
                new GatewaySettings("127.0.0.1", port, Map.of(), null, null, Set.of(), GatewaySettings.Limits.DEFAULT);
        second = new Gateway(cluster, settings, new DirectoryStore(reins.data().resolve("artifacts")), null);
        vertx.deployVerticle(second).await();
        viaSecond = new Api(URI.create("http://127.0.0.1:" + port), null);
        acme.awaitEnd(RUN, "succeeded");
    }

    @AfterAll
    static void stop() {
        vertx.close().await();
        cluster.close();
        reins.close();
        issuer.close();
    }

    /** Here because a process can have only one gateway, and this is the one whose router can be seen. */
    @Test
    void theRouterHasExactlyTheOperationsOfTheOpenApiFile() {
        List<String> mounted = second.routes().stream()
                .filter(route -> route.methods() != null)
                .flatMap(route -> route.methods().stream().map(method -> method + " " + template(route)))
                .toList();

        assertThat(mounted).hasSameElementsAs(Spec.served(acme, "/openapi.json").operations());
    }

    private static String template(Route route) {
        return route.getPath() == null
                ? route.getName().replaceFirst("\\(\\?<(\\w+)>.*", "{$1}")
                : route.getPath().replaceAll(":(\\w+)", "{$1}") + (route.isExactPath() ? "" : "{path}");
    }

    @Test
    void noRouteGivesAnyoneWhatIsNotTheirs() {
        Map<String, String> readers = new HashMap<>();
        SCOPES.values().forEach(scope -> readers.put(scope, runToken(RUN, "{\"scopes\":[\"%s\"]}".formatted(scope))));
        assertThat(second.routes().stream()
                        .filter(route -> route.methods() == null)
                        .map(Route::getPath))
                .as("the two guards and the failure handler")
                .containsExactly("/v1/", "/v1/", null);
        List<String> open = new ArrayList<>();
        for (Route route :
                second.routes().stream().filter(it -> it.methods() != null).toList()) {
            if (route.getName().matches("/|/healthz|/readyz|/v1/ws|/console/.*|/[a-z.]+\\.json")) {
                open.add(route.getName());
                continue;
            }
            String path = route.getPath()
                    .replace(":id", RUN)
                    .replaceAll(":\\w+", "any")
                    .replaceFirst("/$", "/a");
            route.methods().forEach(method -> walk(method.name(), path, readers));
        }
        assertThat(open).hasSize(8);
        acme.awaitEnd(RUN, "succeeded");
        assertThat(other.get("/v1/counts").json().path("queued").asInt()).isZero();
        other.get("/metrics").problem(403, "forbidden");
    }

    private static void walk(String method, String path, Map<String, String> readers) {
        String body = method.equals("POST") && path.contains("approvals") ? "{\"allow\":true}" : "";
        boolean reads = method.matches("GET|HEAD");
        String name = method + " " + path;
        assertThat(nobody.call(method, path, body).status()).as(name).isEqualTo(401);
        Answer strangers = other.call(method, path, body);
        assertThat(strangers.text()).as(name).doesNotContain(PRIVATE);
        if (path.contains(RUN)) {
            assertThat(strangers.status()).as(name).isEqualTo(404);
            assertThat(strangers.text().replace(RUN, "unknown"))
                    .isEqualTo(other.call(method, path.replace(RUN, "unknown"), body)
                            .text());
        } else {
            assertThat(strangers.text()).as(name).doesNotContain(RUN);
        }
        readers.forEach((scope, token) -> {
            boolean allowed = reads && scope.equals(SCOPES.get(path.replace("/v1/runs/" + RUN, "")));
            // The run has ended, and its sandbox with it.
            int whenAllowed = scope.equals("files") ? 409 : 200;
            assertThat(nobody.withToken(token).call(method, path, body).status())
                    .as("%s with %s", name, scope)
                    .isEqualTo(allowed ? whenAllowed : 403);
            assertThat(viaSecond.call(method, path + "?token=" + token, body).status())
                    .as(name)
                    .isEqualTo(allowed ? whenAllowed : 403);
            assertThat(viaSecond
                            .withToken(token)
                            .call(method, path.replace(RUN, "another"), body)
                            .status())
                    .as(name)
                    .isEqualTo(403);
        });
    }

    @Test
    void noOpGivesAnyoneWhatIsNotTheirs() throws Exception {
        Api reader = nobody.withToken(runToken(RUN, ""));
        try (var anonymous = nobody.socket();
                var strangers = other.socket();
                var readers = reader.socket()) {
            String known = strangers
                    .send("{\"op\":\"?\"}")
                    .next("error")
                    .path("message")
                    .asText();
            Map<String, String> forStranger = Map.of(
                    "submit",
                    "invalid_request",
                    "attach",
                    "not_found",
                    "detach",
                    "",
                    "cancel",
                    "not_found",
                    "approve",
                    "not_found",
                    "watch",
                    "");
            for (String op : known.replaceAll(".*one of auth, |\\.$", "").split(", ", -1)) {
                String frame =
                        "{\"op\":\"%s\",\"runId\":\"%s\",\"approvalId\":\"a\",\"allow\":true}".formatted(op, RUN);
                assertThat(code(anonymous, frame)).as(op).isEqualTo("unauthorized");
                assertThat(code(strangers, frame)).as(op).isEqualTo(forStranger.get(op));
                assertThat(code(readers, frame)).as(op).isEqualTo(op.equals("detach") ? "" : "forbidden");
            }
            assertThat(code(readers, "{\"op\":\"auth\",\"token\":\"%s\"}".formatted(other.token())))
                    .isEqualTo("forbidden");
            JsonNode frame = readers.send("{\"op\":\"attach\",\"view\":\"events\",\"runId\":\"%s\"}".formatted(RUN))
                    .next("events");
            while (frame.has("events")) {
                frame = readers.next();
            }
            assertThat(frame.toString()).isEqualTo("{\"type\":\"end\",\"runId\":\"%s\"}".formatted(RUN));

            assertThat(acme.run(Request.shell("true").with("secrets", List.of("A")))
                            .at("/error/code")
                            .asText())
                    .isEqualTo("unsupported");
            String own = other.submit(Request.shell("true").with("secrets", List.of("OWN")));
            assertThat(strangers.next("run").at("/run/runId").asText())
                    .as("the watch's first news")
                    .isEqualTo(own);
            assertThat(other.awaitEnd(own).at("/error/code").asText()).isEqualTo("unsupported");
        }
    }

    @Test
    void aJwtNamesItsTenantOnlyIfAllOfItIsRight() throws Exception {
        try (var socket = nobody.socket()) {
            socket.send("{\"op\":\"auth\",\"token\":\"%s\"}".formatted(issuer.jwt(Map.of())))
                    .attach(RUN, 0)
                    .next("ok");
            socket.next("entries");
        }
        issuer.renameKey("second");
        String good = issuer.jwt(Map.of());
        nobody.withToken(good)
                .post("/v1/runs/%s/tokens".formatted(RUN), "{\"ttlSeconds\":9}")
                .expect(200);
        long now = Instant.now().getEpochSecond();
        for (Map<String, Object> flaw : List.<Map<String, Object>>of(
                Map.of("alg", "none"),
                Map.of("alg", "HS256"),
                Map.of("iss", ""),
                Map.of("aud", ""),
                Map.of("aud", "else"),
                Map.of("exp", ""),
                Map.of("exp", now - 1),
                Map.of("nbf", now + 500),
                Map.of("tenant", "default"),
                Map.of("tenant", "unlisted"),
                Map.of("tenant", List.of("acme", "other")),
                Map.of("kid", "x"),
                Map.of("kid", "y"),
                Map.of("kid", "z"),
                Map.of("kid", "w"))) {
            assertThat(nobody.withToken(issuer.jwt(flaw)).get("/v1/runs").status())
                    .as("%s", flaw)
                    .isEqualTo(401);
        }
        assertThat(issuer.fetches()).isLessThan(6);
        String spliced = issuer.jwt(Map.of("tenant", "other")).replaceFirst("[^.]+$", good.split("\\.", -1)[2]);
        nobody.withToken(spliced).get("/v1/runs").problem(401, "unauthorized");
        nobody.get("/v1/runs?token=" + good).problem(401, "unauthorized");
    }

    @Test
    void streamsAndSocketsEndWithTheirToken() throws Exception {
        try (var gate = new Gate()) {
            String run = acme.submit(Request.shell(gate.pass()));
            String token = runToken(run, "{\"ttlSeconds\":2}");
            String events = "/v1/runs/%s/events?token=%s".formatted(run, token);
            try (var socket = nobody.socket("?token=" + token, Map.of());
                    var stream = nobody.stream(events)) {
                assertThat(socket.next("error").path("code").asText()).isEqualTo("unauthorized");
                socket.next("closed");
                assertThatThrownBy(stream::readAllBytes).isInstanceOf(IOException.class);
            }
            assertThat(nobody.get(events).problem(401, "unauthorized")).contains("expired");
            assertThat(nobody.get(events + "x").problem(401, "unauthorized")).contains("damaged");
            assertThat(reins.log()).doesNotContain(token, acme.token());
        }
    }

    @Test
    void onlyListedPagesAndTheCommandLineGetIn() throws Exception {
        assertThat(nobody.call("OPTIONS", "/v1/runs", "", "Origin", PAGE)
                        .expect(204)
                        .header("Access-Control-Allow-Origin"))
                .isEqualTo(PAGE);
        assertThat(acme.get("/v1/runs", "Origin", PAGE + ".org").header("Access-Control-Allow-Origin"))
                .isEmpty();
        nobody.socket("", Map.of("Origin", PAGE)).close();
        nobody.socket("", Map.of("Origin", nobody.url().toString())).close();
        assertThatThrownBy(() -> acme.socket("", Map.of("Origin", "null"))).hasStackTraceContaining("403");
        var list = new ProcessBuilder(
                Reins.ROOT.resolve("bin/reins").toString(),
                "ls",
                "--json",
                "--data",
                reins.data().toString());
        assertThat(Exited.run(list, "").successfully()).contains("\"runs\"").doesNotContain(RUN);
    }

    /** Last, since it uses up this address's bad tokens. */
    @Test
    @Order(AFTER_THE_WALKS)
    void threadsSnapshotsAndConcurrencyKeysAreEachTenantsOwn() throws IOException {
        Request plain = Request.shell("cat ~/word; ls; touch left")
                .with("workspace.setup", List.of("cat /proc/sys/kernel/random/uuid >~/word"));
        Request turn = plain.with("runId", "turn").with("threadId", "same").with("concurrencyKey", "same");
        String word = acme.output(plain);
        assertThat(acme.output(turn)).as("from the first run's snapshot").isEqualTo(word);
        try (var gate = new Gate()) {
            String holder = acme.submit(Request.shell("test -e left && " + gate.pass())
                    .with("threadId", "same")
                    .with("concurrencyKey", "same"));
            gate.awaitArrival();

            assertThat(other.output(turn)).hasLineCount(1).isNotEqualTo(word);

            gate.open();
            acme.awaitEnd(holder, "succeeded");
        }
    }

    @Test
    @Order(AFTER_THE_WALKS)
    void aSandboxWithNoRouteToTheKeyHolderIsNotGivenTheOperatorsKey() {
        Request request =
                Docker.on(Request.of("codex")).with("prompt", "Hello").with("command", List.of("sh", "-c", "env"));

        JsonNode run = acme.awaitEnd(acme.submit(request), "failed");

        assertThat(run.at("/error/code").asText()).isEqualTo("unavailable");
        assertThat(run.at("/error/message").asText()).contains("providers.docker.network", "models.codex.keyHolder");
        assertThat(acme.stdout(request.id()).text()).isEmpty();
        assertThat(acme.post("/v1/runs", request.with("runId", "capped").with("limits.maxTokens", 1))
                        .problem(400, "unsupported"))
                .contains("limits.maxTokens");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void limitsHoldForEachTenantAlone() throws Exception {
        Api small = nobody.withToken("C".repeat(20));
        try (var socket = small.socket()) {
            assertThatThrownBy(small::socket).hasStackTraceContaining("429");
            socket.send("{\"op\":\"watch\"}").next("ok");
            assertThat(small.get("/v1/runs/any/events").problem(429, "rate_limited"))
                    .contains("maxAttachments");
        }
        Reins.eventually().until(() -> small.get("/v1/runs/any/events").status() == 404);
        for (Api eager : List.of(small, nobody.withToken("wrong"))) {
            assertThat(Reins.eventually()
                            .until(() -> eager.get("/v1/runs"), answer -> answer.status() == 429)
                            .header("Retry-After"))
                    .isEqualTo("1");
        }
        acme.get("/v1/runs").expect(200);
    }

    private static String runToken(String run, String wish) {
        return acme.post("/v1/runs/%s/tokens".formatted(run), wish)
                .expect(200)
                .json()
                .path("token")
                .asText();
    }

    private static String code(ApiSocket socket, String frame) throws InterruptedException {
        return socket.send(frame).next().path("code").asText();
    }
}
