package dev.reins.system.anywhere;

import dev.reins.launcher.scripted.ScriptedModelServer;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Docker;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Sandboxes;
import dev.reins.system.fixture.SpyModel;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** One server whose default provider is the Daytona double, with `docker` and `local` beside it, and a model on loopback. */
final class Stage implements AutoCloseable {
    /** The model answers no request that holds this until {@link #releaseModel}. */
    static final String HOLD = "held-42";

    /** A sandbox of the {@linkplain Venue#BARE bare image} waits here while it is being prepared, until it is opened. */
    final Gate preparation = new Gate();

    final Reins reins = new Reins("anywhere");
    final Venue daytona;
    final Venue docker = new Venue.OnDocker(Podman.shared());

    private final DaytonaDouble cloud = DaytonaDouble.start();
    private final Queue<String> modelRequests = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final ScriptedModelServer model = ScriptedModelServer.start(0, request -> {
        String body = request.body().toString();
        modelRequests.add(body);
        if (body.contains(HOLD)) {
            released.join();
        }
        return OptionalInt.empty();
    });

    Stage() throws IOException {
        daytona = new Venue.OnDaytona(cloud);
        reins.env("DAYTONA_API_KEY", DaytonaDouble.API_KEY)
                .env("KEY_SOURCE", SpyModel.KEY)
                .config("""
                        secrets: { MODEL_KEY: { env: KEY_SOURCE } }
                        launcher: { providers: [daytona, docker, local] }
                        providers: { daytona: { apiUrl: "%s" }, docker: %s }
                        models:
                          codex: { baseUrl: "%3$s", keySecret: MODEL_KEY }
                          grok: { baseUrl: "%3$s", keySecret: MODEL_KEY, model: any }
                        """.formatted(cloud.apiUrl(), Docker.settings(), model.baseUrl()))
                .launch();
        buildBareImage();
        reins.awaitReady();
    }

    private void buildBareImage() {
        Podman engine = Podman.shared();
        String script = """
                rm /etc/sudoers.d/daytona /usr/bin/git
                mv /usr/bin/uname /usr/bin/real-uname
                printf '#!/bin/sh\\n%s\\nexec /usr/bin/real-uname "$@"\\n' "$0" >/usr/bin/uname
                chmod 755 /usr/bin/uname""";
        engine.run(
                "run",
                "--name=bare",
                "--network=none",
                "--user=root",
                Podman.STOCK_IMAGE,
                "sh",
                "-ec",
                script,
                preparation.pass());
        engine.run("commit", "--quiet", "--change=USER=daytona", "bare", Venue.BARE);
        engine.run("rm", "bare");
        cloud.registerSnapshot("bare", Venue.BARE);
    }

    List<Venue> venues() {
        return List.of(daytona, docker);
    }

    /** Whether one request to the model held all of these. */
    boolean modelSaw(String... texts) {
        return modelRequests.stream().anyMatch(body -> Stream.of(texts).allMatch(body::contains));
    }

    void releaseModel() {
        released.complete(true);
    }

    /** Waits until the run has been given its place. */
    String sandboxOf(String runId) {
        return Sandboxes.placeOf(reins.api(), runId).toString();
    }

    @Override
    public void close() throws IOException {
        releaseModel();
        reins.close();
        preparation.close();
        model.close();
        cloud.close();
    }
}
