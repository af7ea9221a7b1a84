package dev.reins.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.Pins;
import dev.reins.launcher.pins.PinCache;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import dev.reins.system.fixture.Daytona;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedServer.class)
class DoctorIT {
    private Cli cli;

    @BeforeEach
    void createUser(@TempDir Path home) throws IOException {
        cli = new Cli(home);
    }

    @Test
    void withNoServerItTriesTheHarnessAndLeavesNothing() throws Exception {
        Reins.install("codex");
        cli.environment.put("OPENAI_API_KEY", "never-to-be-shown");
        assertThat(cli.run("doctor").exited(0).out())
                .containsPattern("ok +sandbox local")
                .containsPattern("ok +harness codex +codex-cli \\d")
                .containsPattern("ok +key codex +It is in the variable OPENAI_API_KEY")
                .containsPattern("ok +server +None is running")
                .doesNotContain("never-to-be-shown");
        assertThat(cli.data()).doesNotExist();
        assertThat(cli.temporary()).isEmptyDirectory();
    }

    @Test
    void itNamesEveryProblemAtOnce() throws Exception {
        cli.breakBubblewrap();
        Files.writeString(Files.createDirectories(cli.data()).resolve("config.yaml"), "launcher: {slot: 1}");
        Map<String, String> found = doctor(1);
        assertThat(found.get("config")).startsWith("problem").contains("launcher.slot");
        assertThat(found.get("sandbox local")).startsWith("problem").contains("No permissions");
    }

    @Test
    void itChecksARunningServerAndItsTopics(Reins server) throws Exception {
        cli.environment.put("REINS_CACHE", cli.home.resolve("cache").toString());
        cli.environment.put(Daytona.KEY_VARIABLE, DaytonaDouble.API_KEY);

        Map<String, String> found = doctor(0, "--data", server.data().toString());
        assertThat(found.get("server"))
                .isEqualTo("ok It answers at %s."
                        .formatted(server.info().path("url").asText()));
        assertThat(found.get("kafka")).startsWith("ok").contains("settings are safe");
        assertThat(found.get("harness codex")).startsWith("ok Not installed yet");

        cli.environment.put("REINS_URL", server.info().path("url").asText());
        cli.environment.put("REINS_TOKEN", "wrong");
        assertThat(doctor(1)).containsOnlyKeys("jdk", "server");
    }

    @Test
    void aTopicThatWouldLoseDataIsAProblem(Reins server) throws Exception {
        cli.environment.put("REINS_CACHE", cli.home.resolve("cache").toString());
        String client = server.info().path("kafka").asText();
        var settings = new Properties();
        settings.load(new StringReader(Files.readString(Path.of(client))));
        try (Admin admin = Admin.create(settings)) {
            admin.createTopics(List.of(new NewTopic("lossy.journal", 1, (short) 1)))
                    .all()
                    .get();
        }
        Files.writeString(Files.createDirectories(cli.data()).resolve("config.yaml"), "topicPrefix: lossy");
        assertThat(doctor(1, "--kafka", client).get("kafka"))
                .startsWith("problem Topic lossy.journal")
                .contains("cleanup.policy");
    }

    @Test
    void installGoesOnPastAHarnessThatFails() throws Exception {
        Reins.install("codex");
        Path cache = Files.createDirectories(cli.home.resolve("cache"));
        Path codex = new PinCache(PinCache.defaultDirectory(System.getenv()))
                .installed(Pins.CODEX)
                .orElseThrow();
        Files.createSymbolicLink(cache.resolve(codex.getFileName()), codex);
        // Nothing else can be installed where this is a file.
        Files.createFile(cache.resolve(".work"));
        cli.environment.put("REINS_CACHE", cache.toString());
        Cli.Result result = cli.run("install", "grok", "codex").exited(1);
        assertThat(result.err()).contains("grok was not installed");
        assertThat(result.out()).startsWith("codex is installed in");
    }

    /** Each check's level and message, by its name. */
    private Map<String, String> doctor(int exitCode, String... options) throws IOException, InterruptedException {
        JsonNode report = cli.run(Stream.concat(Stream.of("doctor", "--json"), Stream.of(options))
                        .toArray(String[]::new))
                .exited(exitCode)
                .json();
        assertThat(report.required("ok").asBoolean()).isEqualTo(exitCode == 0);
        return report.path("checks")
                .valueStream()
                .collect(Collectors.toMap(
                        check -> check.path("name").asText(),
                        check -> check.path("level").asText() + " "
                                + check.path("message").asText()));
    }
}
