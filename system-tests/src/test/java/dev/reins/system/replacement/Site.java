package dev.reins.system.replacement;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Daytona;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.Sandboxes;
import dev.reins.system.fixture.SpyModel;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;

/** A pool of one launcher, which a test starts again with another image or snapshot. */
final class Site implements AutoCloseable {
    final DaytonaDouble daytona = DaytonaDouble.start();
    final SpyModel model = new SpyModel().up();
    final Reins launcher;
    final Api api;

    private final String pool;

    Site(String pool, Reins hub) throws IOException {
        this.pool = pool;
        api = hub.api();
        launcher = new Reins(pool)
                .roles("launcher")
                .joining(hub)
                .env(Daytona.KEY_VARIABLE, DaytonaDouble.API_KEY)
                .env("MODEL_KEY", SpyModel.KEY);
        daytona.registerSnapshot("v1", Podman.STOCK_IMAGE);
        daytona.registerSnapshot("v2", Podman.STOCK_IMAGE);
    }

    static Reins startHub(String name) throws IOException {
        return new Reins(name).roles("kafka,gateway,projector").start();
    }

    /** @param settings of the provider, as in {@code snapshot: v1} */
    void startOnDaytona(String settings) throws IOException, InterruptedException {
        start("daytona", "apiUrl: \"%s\", %s".formatted(daytona.apiUrl(), settings));
    }

    void startOnDocker(String image) throws IOException, InterruptedException {
        start(
                "docker",
                "host: \"%s\", network: host, image: \"%s\""
                        .formatted(Podman.shared().host(), image));
    }

    private void start(String provider, String settings) throws IOException, InterruptedException {
        launcher.config("""
                launcher: { pool: %1$s, providers: [%2$s] }
                providers: { %2$s: { %3$s } }
                secrets: { MODEL_KEY: { env: MODEL_KEY } }
                models:
                  codex: { baseUrl: "%4$s", keySecret: MODEL_KEY }
                  grok: { baseUrl: "%4$s", keySecret: MODEL_KEY }
                """.formatted(pool, provider, settings, model.baseUrl()));
        restart();
    }

    void restart() throws IOException, InterruptedException {
        if (launcher.process() != null) {
            launcher.stop();
        }
        launcher.start();
    }

    Request turn(String thread, String script) {
        return turn(thread, Request.shell(script));
    }

    Request turn(String thread, Request request) {
        return request.with("pool", pool).with("threadId", pool + "-" + thread);
    }

    Ended succeed(Request request) {
        return await(api.submit(request), "succeeded");
    }

    Ended await(String run, String status) {
        JsonNode state = api.awaitEnd(run, status);
        return new Ended(
                placeOf(run), api.stdout(run).text(), state.path("warnings").toString(), state);
    }

    /** The message of a run that must fail in its setup. */
    String refusal(Request request) {
        JsonNode error = api.awaitEnd(api.submit(request), "failed").path("error");
        assertThat(error.path("code").asText()).as("%s", error).isEqualTo("setup_failed");
        return error.path("message").asText();
    }

    String placeOf(String run) {
        return Sandboxes.placeOf(api, run).toString();
    }

    /** Daytona's sandboxes, each with this field of its description. */
    Map<String, String> sandboxes(String field) {
        return daytona.sandboxes().stream()
                .collect(Collectors.toMap(it -> it.getString("name"), it -> it.getString(field)));
    }

    void awaitOnly(String... places) {
        Reins.eventually().untilAsserted(() -> assertThat(sandboxes("id")).containsOnlyKeys(places));
    }

    record Ended(String place, String stdout, String warnings, JsonNode state) {}

    @Override
    public void close() throws IOException {
        try (daytona;
                model) {
            launcher.close();
        }
    }
}
