package dev.reins.system.anywhere;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.sandboxes.SandboxProvider;
import dev.reins.sandboxes.daytona.DaytonaAccount;
import dev.reins.sandboxes.daytona.DaytonaProvider;
import dev.reins.sandboxes.daytona.DaytonaSettings;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.docker.DockerProvider;
import dev.reins.sandboxes.docker.DockerSettings;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Docker;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.net.URI;
import java.util.List;

/** A provider of containers, and what a test can see and do behind its back. */
interface Venue {
    /** The stock image, but with no git and no sudo for its user. */
    String BARE = "localhost/reins-test-bare:1";

    /** On the stock image, with the least that a user must say. */
    Request stock(Request request);

    Request bare(Request request);

    /** The names of the sandboxes that exist. */
    List<String> sandboxes();

    void remove(String sandbox);

    /** A second client of the same service. The caller closes it. */
    SandboxProvider connect();

    default void awaitGone(String sandbox) {
        Reins.eventually().untilAsserted(() -> assertThat(sandboxes()).doesNotContain(sandbox));
    }

    record OnDaytona(DaytonaDouble daytona) implements Venue {
        @Override
        public Request stock(Request request) {
            return request.with("sandbox.snapshot", "daytona-medium");
        }

        @Override
        public Request bare(Request request) {
            return request.with("sandbox.snapshot", "bare");
        }

        @Override
        public List<String> sandboxes() {
            return daytona.sandboxes().stream()
                    .map(sandbox -> sandbox.getString("name"))
                    .toList();
        }

        @Override
        public void remove(String sandbox) {
            daytona.vanish(sandbox);
        }

        @Override
        public SandboxProvider connect() {
            return new DaytonaProvider(
                    new DaytonaAccount(URI.create(daytona.apiUrl()), () -> DaytonaDouble.API_KEY, null),
                    DaytonaSettings.DEFAULT);
        }

        @Override
        public String toString() {
            return "daytona";
        }
    }

    record OnDocker(Podman engine) implements Venue {
        @Override
        public Request stock(Request request) {
            return Docker.on(request);
        }

        @Override
        public Request bare(Request request) {
            return Docker.on(request).with("sandbox.image", BARE);
        }

        @Override
        public List<String> sandboxes() {
            return engine.run("ps", "--all", "--format={{.Names}}").lines().toList();
        }

        @Override
        public void remove(String sandbox) {
            engine.run("rm", "--force", "--time=0", sandbox);
        }

        @Override
        public SandboxProvider connect() {
            return new DockerProvider(new DockerSettings(engine.host(), Podman.STOCK_IMAGE, "none", null, null, null));
        }

        @Override
        public String toString() {
            return "docker";
        }
    }
}
