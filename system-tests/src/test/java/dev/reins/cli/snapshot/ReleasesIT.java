package dev.reins.cli.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reins.cli.server.Config;
import dev.reins.cli.server.DataDirectory;
import dev.reins.sandboxes.RegistryLogin;
import dev.reins.sandboxes.daytona.DaytonaClient;
import dev.reins.sandboxes.daytona.Firewall;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.sandboxes.docker.EngineImages;
import dev.reins.sandboxes.fixture.Podman;
import dev.reins.system.fixture.Daytona;
import dev.reins.system.fixture.ImageCheckout;
import dev.reins.system.fixture.Reins;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Each test has a checkout and an organisation of its own. */
@Execution(ExecutionMode.CONCURRENT)
class ReleasesIT {
    private final DaytonaDouble daytona = DaytonaDouble.start();
    private final List<String> said = new ArrayList<>();
    private final String repository = "localhost/" + UUID.randomUUID();
    private ImageCheckout checkout;
    private Path config;
    private Config.ProviderName provider = Config.ProviderName.DAYTONA;

    @FunctionalInterface
    private interface Step {
        void take(Releases releases, Checkout source) throws Exception;
    }

    @BeforeEach
    void checkOut(@TempDir Path home) throws Exception {
        checkout = new ImageCheckout(home);
        config = Files.writeString(home.resolve("reins.yaml"), """
                \uFEFFlauncher: { providers: [daytona] }
                providers:
                  docker: { host: "%s" }
                  daytona:
                    apiUrl: %s
                    snapshot: daytona-medium # reviewed
                %s  repository: %s
                """.formatted(
                        Podman.shared().host(), daytona.apiUrl(), checkout.release(), repository)
                .replace("\n", "\r\n"));
    }

    @AfterEach
    void stop() {
        daytona.close();
    }

    @Test
    void publishingChangesNothingAndPromotingChangesOneName() throws Exception {
        String before = Files.readString(config);
        String name = checkout.nameFor(41);
        ImageCheckout.makeVolume(daytona);
        daytona.faults().timeOutNextSnapshot();

        assertThat(checkout.snapshot("publish", "--config=" + config, "--run-id=41")
                        .successfully()
                        .lines())
                .contains(name);

        assertThat(Files.readString(config)).isEqualTo(before);
        JsonObject snapshot = daytona.snapshots().getFirst();
        assertThat(snapshot.getString("imageName")).endsWith(":" + name);
        assertThat(Podman.shared()
                        .run(
                                "image",
                                "inspect",
                                "--format={{.Architecture}} {{.Labels}}",
                                snapshot.getString("imageName")))
                .contains("amd64", name);

        checkout.commit("README", "No input of the image");
        promote(name);
        assertThat(Files.readString(config)).isEqualTo(before.replace("daytona-medium", name));
        take((releases, _) -> assertThat(releases.shelf().list())
                .extracting(Shelf.Entry::name)
                .containsExactly(releases.current().orElseThrow()));
    }

    @Test
    void aRollbackReactivatesItsTargetAndIsExemptOnlyFromTheChangedFolder() throws Exception {
        ImageCheckout.makeVolume(daytona);
        String old = register();
        promote(old);
        checkout.commit("image/sandbox/edition", "two");
        assertThatThrownBy(() -> promote(old)).hasMessageContainingAll("have changed", "image/sandbox/edition");
        daytona.advance(Duration.ofDays(15));
        daytona.advance(Duration.ofMinutes(10));
        String recent = register();
        assertThatThrownBy(() -> rollBack(recent)).hasMessageContaining("newer than");
        promote(recent);
        assertThatThrownBy(() -> preflight(old, true)).hasMessageContaining("inactive");

        checkout.git("switch", "--quiet", "--create=side");
        checkout.commit("README", "Never merged");
        String foreign = register();
        checkout.git("switch", "--quiet", "main");
        assertThatThrownBy(() -> rollBack(foreign)).hasMessageContaining("not an ancestor");
        assertThatThrownBy(() -> promote(foreign)).hasMessageContaining("not an ancestor");
        assertThat(config).content(UTF_8).contains(recent);

        rollBack(old);

        assertThat(config).content(UTF_8).contains(old).doesNotContain(recent);
        assertThat(daytona.snapshots())
                .hasSize(3)
                .allMatch(it -> it.getString("state").equals("active"));
        preflight(old, true);
    }

    @Test
    void thePreflightOnlyReadsAndNamesEachFault() throws Exception {
        checkout.write("common/skill", "one");
        checkout.commit("image/sandbox/pins.json", "{\"contexts\": {\"common\": \"../../common\"}}");
        String name = register();
        assertThatThrownBy(() -> preflight(name, false)).hasMessageContaining("no volume reins");
        ImageCheckout.makeVolume(daytona);
        int earlierWrites = daytona.calls("(?!GET).*").size();
        daytona.changeSnapshot(name, it -> it.put("skipValidation", false));
        preflight(name, false);

        checkout.commit("common/skill", "two");
        daytona.changeSnapshot(
                name,
                it -> it.mergeIn(JsonObject.of(
                        "errorReason",
                        "hmm",
                        "disk",
                        3,
                        "regionIds",
                        JsonArray.of("eu"),
                        "id",
                        "7",
                        "organizationId",
                        "8",
                        "ref",
                        "x",
                        "skipValidation",
                        true)));
        assertThatThrownBy(() -> preflight(name, false))
                .hasMessageContainingAll(
                        "active (hmm)",
                        "3 GiB of disk",
                        "[eu]",
                        "id '7'",
                        "id '8'",
                        "reference 'x'",
                        "skipped its validation",
                        "snapshot's organisation",
                        "common/skill");

        List.of("-a", "-b", "-c").forEach(end -> daytona.registerSnapshot(name + end, Podman.STOCK_IMAGE));
        daytona.changeSnapshot(name + "-c", it -> it.put("name", name));
        assertThatThrownBy(() -> preflight(name, false)).hasMessageContaining("2 snapshots are named");
        assertThat(daytona.calls("(?!GET).*")).hasSize(earlierWrites);
    }

    @Test
    void thePreflightWantsAReadyVolumeAndNoTwoLiveSandboxesWithOneIdentity() throws Exception {
        String name = register();
        // These never get a container.
        daytona.faults().stick("creating");
        daytona.settings().listLag(Duration.ofHours(1));
        try (DaytonaClient client = ImageCheckout.client(daytona)) {
            client.createVolume("reins");
            List<String> ids = new ArrayList<>();
            for (String identity : List.of("twin", "other", "twin")) {
                ids.add(client.createSandbox(new DaytonaClient.NewSandbox(
                                "box" + ids.size(),
                                name,
                                Map.of("reins.role", "sandbox", "reins.name", identity),
                                List.of(),
                                0,
                                false,
                                Firewall.OPEN))
                        .id());
            }
            daytona.advance(Duration.ofHours(1));
            assertThatThrownBy(() -> preflight(name, false))
                    .hasMessageContainingAll("not ready", ids.get(0), ids.get(2))
                    .hasMessageNotContaining(ids.get(1));

            daytona.vanish(ids.get(2));
            daytona.advance(Duration.ofHours(1));
            assertThat(client.sandboxes(Map.of("reins.name", "twin")))
                    .as("the list, which lags")
                    .hasSize(2);
            assertThatThrownBy(() -> preflight(name, false)).hasMessageNotContaining("sandboxes");
        }
    }

    @Test
    void onlyPinnedAndCommittedInputsOnTheMainBranchAreBuilt() throws Exception {
        checkout.write(".gitignore", "*.env\n");
        checkout.commit("image/sandbox/Dockerfile", "FROM %s AS full\n".formatted(Podman.STOCK_IMAGE));
        checkout.write("image/sandbox/private.env", "KEY=1");
        checkout.git("switch", "--quiet", "--create=side");

        assertThatThrownBy(this::publish)
                .hasMessageContainingAll("with no digest", "private.env", "not on the branch main");
        assertThat(said).isEmpty();
    }

    @Test
    void anImageThatFailsItsScanOrItsSmokeTestIsNotPushed() throws Exception {
        checkout.finds("image", """
                [{"Target": "x (debian 12)", "Class": "os-pkgs", "Vulnerabilities": [
                  {"PkgName": "curl", "Severity": "MEDIUM", "FixedVersion": "8"}, {"PkgName": "zlib", "Severity": "HIGH"}]}]""");
        checkout.finds("fs", """
                [{"Target": "Dockerfile", "Misconfigurations": [{"ID": "DS002", "Severity": "HIGH", "Status": "FAIL"}]}]""");
        assertThatThrownBy(this::publish)
                .hasMessageContainingAll("curl at path os", "DS002 at path image/sandbox/Dockerfile")
                .hasMessageNotContaining("zlib");
        assertThat(said).anyMatch(line -> line.contains("zlib"));

        checkout.finds("fs", "[]");
        // The later key prevails.
        checkout.finds("image", "[], \"Metadata\": {\"DiffIDs\": [\"another\"]}");
        assertThatThrownBy(this::publish).hasMessageContaining("of another image");

        checkout.finds("image", "[]");
        checkout.commit("image/sandbox/edition", "");
        assertThatThrownBy(this::publish).hasMessageContainingAll("The smoke test failed", "test -s /etc/edition");
        assertThat(daytona.calls()).allMatch(call -> call.line().equals("GET /snapshots"));
    }

    @Test
    void aPushThatGivesNoDigestFails() {
        try (var engine = new EngineImages(Config.load(config, new DataDirectory(checkout.root()))
                .providers()
                .docker())) {
            String absent = daytona.openRepository();
            assertThatThrownBy(
                            () -> engine.push(absent, "1", new RegistryLogin(absent, "robot", "wrong"), Reins.PATIENCE))
                    .hasMessageContaining("gave no digest");
        }
    }

    @Test
    void onDockerANameIsGivenOnceAndARollbackFetchesWhatWasPruned() throws Exception {
        provider = Config.ProviderName.DOCKER;
        Files.writeString(config, Files.readString(config).replace(repository, daytona.openRepository()));
        String name = checkout.nameFor(1);
        String image = daytona.openRepository() + ":" + name;
        publish();
        take((releases, _) -> assertThat(releases.shelf().list())
                .extracting(entry -> releases.reference(entry.name()))
                .containsExactly(image));

        take((releases, _) -> releases.workshop().engine().untag(image));
        assertThatThrownBy(this::publish).hasMessageContaining("exists already");

        take((releases, _) -> releases.workshop().engine().untag(image));
        checkout.commit("image/sandbox/edition", "two");
        rollBack(image);
        assertThat(config).content(UTF_8).contains("docker: { image: \"" + image + "\", host:");

        String forged = checkout.nameFor(2);
        assertThatThrownBy(() -> promote(forged)).hasMessageContaining("There is no image");
        Podman.shared().run("tag", image, daytona.openRepository() + ":" + forged);
        assertThatThrownBy(() -> promote(forged)).hasMessageContaining("not published under that name");
    }

    /** As if HEAD had been published. */
    private String register() throws Exception {
        String name = checkout.nameFor(1);
        daytona.registerSnapshot(name, Podman.STOCK_IMAGE);
        daytona.changeSnapshot(name, it -> it.put("cpu", 2).put("mem", 4).put("disk", 10));
        return name;
    }

    private void publish() throws Exception {
        take((releases, source) -> releases.publish(source, "1"));
    }

    private void preflight(String name, boolean rolledBack) throws Exception {
        take((releases, source) -> releases.preflight(source, releases.name(name), rolledBack));
    }

    private void promote(String name) throws Exception {
        take((releases, source) -> releases.promote(source, releases.name(name), config));
    }

    private void rollBack(String name) throws Exception {
        take((releases, source) -> releases.rollBack(source, releases.name(name), config));
    }

    private void take(Step step) throws Exception {
        Config settings = Config.load(config, new DataDirectory(checkout.root()));
        try (var releases = Releases.open(
                settings, provider, Map.of(Daytona.KEY_VARIABLE, DaytonaDouble.API_KEY), new Listener(said::add))) {
            step.take(releases, Checkout.around(checkout.root(), settings.release()));
        }
    }
}
