package dev.reins.sandboxes.daytona.twin;

import static dev.reins.sandboxes.daytona.twin.Caller.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.sandboxes.fixture.Podman;
import io.vertx.core.json.JsonObject;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The awkward ways of sandboxes' and snapshots' lives. The clock moves only when a test moves it. */
class ControlPlaneTest {
    private final DaytonaDouble daytona =
            DaytonaDouble.start(Podman.shared(), InstantSource.fixed(Instant.parse("2026-01-01T00:00:00Z")));
    private final Caller api = new Caller(daytona.apiUrl());

    @AfterEach
    void stop() {
        daytona.close();
    }

    @Test
    void aStuckOrErroredSandboxHoldsItsNameUntilItsDeleteBegins() {
        daytona.faults().stick("creating");
        daytona.faults().stick("destroying");
        daytona.faults().on("POST /sandbox").loseReply();
        assertThatThrownBy(() -> api.post("/sandbox", "name", "a")).isInstanceOf(UncheckedIOException.class);
        assertRefused(api.delete("/sandbox/a"), 409, "state change in progress");

        daytona.faults().failNextStart("no disk");
        daytona.faults().unstick("creating");
        api.awaitState("/sandbox/a", "error");
        assertRefused(api.post("/sandbox", "name", "a"), 409, "Sandbox with name a already exists");
        assertRefused(api.post("/sandbox/a/start"), 400, "not in valid state");

        var deleted = api.delete("/sandbox/a");
        assertThat(deleted.field("name")).startsWith("DESTROYED_a_");
        daytona.faults().failNextStart("no disk");
        assertRefused(api.post("/sandbox", "name", "a"), 400, "Sandbox failed to start: no disk");
        assertThat(api.get("/sandbox/" + deleted.field("id")).field("state")).isEqualTo("destroying");
    }

    @Test
    void quotaIsCheckedBeforeTheNameAndRateLimitsNameTheirBucket() {
        daytona.faults().stick("creating");
        daytona.settings().cpuQuota(1);
        api.post("/sandbox", "name", "a");
        assertRefused(api.post("/sandbox", "name", "a"), 400, "Total CPU limit exceeded");

        daytona.faults().on("POST /sandbox").rateLimit(7);
        var throttled = api.post("/sandbox");
        assertThat(throttled.field("error")).isEqualTo("Too Many Requests");
        assertThat(throttled.headers().firstValue("Retry-After-sandbox-create")).contains("7");
        assertThat(new Caller(daytona.apiUrl().replace("/api", Plane.CALLS))
                        .get("")
                        .json()
                        .getInteger("total"))
                .isEqualTo(3);
    }

    @Test
    void theListLagsAndFlaps() {
        daytona.faults().stick("creating");
        daytona.settings().listLag(Duration.ofSeconds(1));
        api.post("/sandbox", "name", "a", "env", Map.of("A", "b"));
        assertThat(listed()).isEmpty();
        daytona.advance(Duration.ofSeconds(1));
        assertThat(listed().getFirst().fieldNames()).contains("labels").doesNotContain("env", "volumes");

        daytona.vanish("a");

        for (int shown : List.of(0, 1, 0)) {
            assertThat(listed()).hasSize(shown);
            assertThat(api.get("/sandbox/a").status()).isEqualTo(404);
            daytona.advance(Duration.ofSeconds(1));
        }
    }

    @Test
    void anIdleSandboxStopsIsArchivedAndOutlivesNoTtl() {
        daytona.settings().zsh(false);
        Caller box = api.started("ttlMinutes", 20_000);
        String path = box.sandboxPath();
        daytona.advance(Duration.ofMinutes(14));
        assertThat(box.run("echo $0")).isEqualTo("/usr/bin/bash\n");
        daytona.advance(Duration.ofMinutes(14));
        assertThat(api.post(path + "/last-activity").status()).isEqualTo(201);
        daytona.advance(Duration.ofMinutes(14));
        box.get("/version", "X-Daytona-Skip-Last-Activity-Update", "true");
        daytona.killDaemon(api.get(path).field("id"));
        assertThat(box.get("/version")).extracting("status", "text").containsExactly(502, "");
        assertThat(api.get(path).field("state")).isEqualTo("started");

        daytona.advance(Duration.ofMinutes(1));
        api.awaitState(path, "stopped");
        assertRefused(api.post(path + "/stop"), 400, "not started");
        assertRefused(box.get("/version"), 400, "Is the Sandbox started?");

        daytona.advance(Duration.ofDays(7));
        api.awaitState(path, "archived");
        assertThat(box.get("/version").status()).isEqualTo(404);

        daytona.advance(Duration.ofDays(7));
        eventually(() -> api.get(path).status() == 404);
    }

    @Test
    void tierOneReachesOnlyItsPortsAndPreviewsLeadInUntilTheyExpire() {
        int allowed = java.net.URI.create(daytona.apiUrl()).getPort();
        daytona.settings().tierOne(allowed);
        Caller box = api.started("autoDeleteInterval", 0, "networkAllowList", "127.0.0.1/32");
        assertThat(box.run("curl -sf http://127.0.0.1:" + allowed + Plane.CALLS))
                .contains("total");
        assertThat(box.run("curl -s " + box.base() + "/version; echo $?")).isEqualTo("7\n");

        box.run("""
                printf 'HTTP/1.1 200 OK\\r\\nConnection: close\\r\\n\\r\\ninside' >page
                socat TCP-LISTEN:3000,fork,bind=127.0.0.1 'SYSTEM:grep -qm1 ^.$; cat page' >/dev/null 2>&1 &
                """);
        var preview = new Caller(
                api.get(box.sandboxPath() + "/ports/3000/signed-preview-url").field("url"));
        eventually(() -> preview.get("/").text().equals("inside"));
        daytona.advance(Duration.ofSeconds(60));
        assertThat(preview.get("/").status()).isEqualTo(307);

        assertThat(api.post(box.sandboxPath() + "/stop").field("state")).isEqualTo("destroying");
    }

    @Test
    void onlyAListThatHoldsLoopbackLeavesTheNetworkOpen() {
        Map.of(
                        new JsonObject(),
                        true,
                        JsonObject.of("networkAllowList", "192.0.2.0/24, 127.0.0.0/8"),
                        true,
                        JsonObject.of("domainAllowList", "localhost"),
                        true,
                        JsonObject.of("networkAllowList", "192.0.2.0/24"),
                        false,
                        JsonObject.of("domainAllowList", "model.invalid"),
                        false,
                        JsonObject.of("networkAllowList", "127.0.0.1/32", "networkBlockAll", true),
                        false)
                .forEach((sandbox, open) -> assertThat(
                                Egress.of(sandbox, daytona.settings()).open())
                        .as(sandbox.encode())
                        .isEqualTo(open));
    }

    @Test
    void snapshotsTimeOutMatchLooselyAndFallOutOfUse() {
        daytona.faults().timeOutNextSnapshot();
        api.post("/snapshots", "name", "Base-2", "imageName", Podman.STOCK_IMAGE);
        api.awaitState("/snapshots/Base-2", "error");
        assertThat(api.get("/snapshots/Base-2").field("errorReason"))
                .matches("Job [-0-9a-f]{36} timed out after 30000ms");
        daytona.registerSnapshot("base", Podman.STOCK_IMAGE);
        assertThat(api.get("/snapshots?name=base").json().getInteger("total")).isEqualTo(2);
        assertRefused(api.post("/snapshots", "name", "x", "imageName", "localhost/x:latest"), 400, "latest");

        daytona.advance(Duration.ofDays(14));
        assertRefused(api.post("/sandbox", "snapshot", "base"), 400, "Snapshot base is inactive");
        String activate = "/snapshots/" + api.get("/snapshots/base").field("id") + "/activate";
        assertThat(api.post(activate).status()).isEqualTo(400);
        daytona.advance(Duration.ofMinutes(10));
        assertThat(api.post(activate).field("state")).isEqualTo("pending");
        api.awaitState("/snapshots/base", "active");
    }

    @Test
    void aBuiltSandboxHasItsImagesUserAndAnOpenRequestKeepsItAwake() {
        Caller box = api.started(
                "buildInfo", Map.of("dockerfileContent", "FROM " + Podman.STOCK_IMAGE + "\nUSER root\nWORKDIR /srv"));
        var open = CompletableFuture.supplyAsync(() -> box.run("mkfifo gate; cat gate; id -un; pwd"));
        String id = api.get(box.sandboxPath()).field("id");
        eventually(() -> daytona.inspect(id, "ls").contains("gate"));

        daytona.advance(Duration.ofMinutes(20));
        daytona.inspect(id, ": >gate");

        assertThat(open.join()).isEqualTo("root\n/srv\n");
        assertThat(api.get(box.sandboxPath()).field("state")).isEqualTo("started");
    }

    private List<JsonObject> listed() {
        return api.get("/sandbox").json().getJsonArray("items").stream()
                .map(JsonObject.class::cast)
                .toList();
    }

    private static void assertRefused(Caller.Reply reply, int status, String message) {
        assertThat(reply.status()).as(reply.text()).isEqualTo(status);
        assertThat(reply.field("message")).contains(message);
    }
}
