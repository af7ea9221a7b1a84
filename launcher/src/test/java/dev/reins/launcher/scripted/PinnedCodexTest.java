package dev.reins.launcher.scripted;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.harnesses.Harness;
import dev.reins.harnesses.Harnesses;
import dev.reins.harnesses.Launch;
import dev.reins.harnesses.OutputReader;
import dev.reins.harnesses.Pin;
import dev.reins.harnesses.Placement;
import dev.reins.harnesses.Signal;
import dev.reins.harnesses.Turn;
import dev.reins.launcher.pins.PinCache;
import dev.reins.launcher.source.HostCommand;
import dev.reins.launcher.source.TimeLimit;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.Usage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real Codex against the scripted model, with a cleared environment and a scratch HOME. */
class PinnedCodexTest {
    private static final Harness CODEX = Harnesses.named("codex").orElseThrow();
    private static final String KEY = "dummy-model-key";
    private static Path pinned;

    private final List<Signal> signals = new ArrayList<>();

    @TempDir
    Path home;

    @TempDir
    Path workspace;

    @BeforeAll
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    static void install() throws Exception {
        Pin pin = CODEX.pin().orElseThrow();
        var cache = new PinCache(PinCache.defaultDirectory(System.getenv()));
        pinned = cache.install(pin, Duration.ofMinutes(10)).resolve(pin.executable());
    }

    @ParameterizedTest
    @ValueSource(strings = {"scripted", "a \"model\" of our own"})
    void runsCommandsThroughEitherKindOfShellTool(String model) throws Exception {
        String script = "echo \"it's\" 'a \\ $test' > made.txt; cat made.txt";
        try (var server = ScriptedModelServer.start(0)) {
            Turn.Verdict verdict = run(server, model, Map.of("prompt", "RUN: " + script + "\nRUN: env"));
            assertThat(verdict.error()).isNull();
            assertThat(verdict.result())
                    .contains("it's a \\ $test", "CODEX_HOME=")
                    .doesNotContain(KEY);
            assertThat(verdict.usage()).isEqualTo(new Usage(300, 60, null));
        }
        assertThat(workspace.resolve("made.txt")).hasContent("it's a \\ $test");
        assertThat(signals)
                .anyMatch(it -> it instanceof Signal.ToolStarted call
                        && call.arguments().path("command").asText().equals(script));
    }

    @Test
    void forcedRemovalIsAllowedInAnyForm() throws Exception {
        try (var server = ScriptedModelServer.start(0)) {
            Turn.Verdict verdict = run(server, null, Map.of("prompt", """
                    RUN: touch a b c d kept
                    RUN: rm -f a
                    RUN: /bin/rm -rf b* >/dev/null
                    RUN: sh -c 'rm -f c'
                    RUN: env A=1 rm -f d
                    """));
            assertThat(verdict.warnings()).isEmpty();
        }
        assertThat(workspace.toFile().list()).containsExactly("kept");
    }

    @Test
    void theKeyAndAnyInstructionsReachTheModelIntact() throws Exception {
        String instructions = "Say \"hi\"\\ '''\n[features]\t\u007f\u0001 %s 😀";
        var requests = new CopyOnWriteArrayList<ScriptedModelServer.Request>();
        try (var server = ScriptedModelServer.start(0, request -> {
            requests.add(request);
            return OptionalInt.empty();
        })) {
            assertThat(run(server, null, Map.of("prompt", "Hi", "instructions", instructions))
                            .error())
                    .isNull();
        }
        assertThat(requests).hasSize(1);
        assertThat(requests.getFirst().headers().getFirst("authorization")).isEqualTo("Bearer " + KEY);
        assertThat(requests.getFirst().body().findValuesAsText("text")).anyMatch(text -> text.contains(instructions));
    }

    @Test
    void survivesABriefOutage() throws Exception {
        var failures = new ConcurrentLinkedQueue<>(List.of(429, 500, 503));
        try (var server = ScriptedModelServer.start(
                0, _ -> failures.isEmpty() ? OptionalInt.empty() : OptionalInt.of(failures.remove()))) {
            Turn.Verdict verdict = run(server, null, Map.of("prompt", "Hi"));
            assertThat(verdict.error()).isNull();
            assertThat(verdict.warnings()).anyMatch(warning -> warning.contains("429"));
        }
    }

    @Test
    void aRejectedKeyIsModelAuth() throws Exception {
        try (var server = ScriptedModelServer.start(0)) {
            assertThat(run(server, null, Map.of("prompt", "FAIL: 401")).error().code())
                    .isEqualTo("model_auth");
        }
    }

    private Turn.Verdict run(ScriptedModelServer server, String model, Map<String, String> request) throws Exception {
        var endpoint = new Placement.Model(server.baseUrl(), model);
        Launch launch = CODEX.launch(
                Json.read(Json.bytes(request), RunRequest.class),
                new Placement(workspace.toString(), home.toString(), pinned.toString(), endpoint, true, null));
        for (var file : launch.homeFiles().entrySet()) {
            Files.createDirectories(home.resolve(file.getKey()).getParent());
            Files.writeString(home.resolve(file.getKey()), file.getValue());
        }
        var program = new ProcessBuilder(new ArrayList<>(launch.argv())).directory(workspace.toFile());
        // So that a setting which a newer pin no longer knows fails here, where it would otherwise be ignored.
        program.command().add(2, "--strict-config");
        program.environment().clear();
        program.environment()
                .putAll(Map.of("PATH", "/usr/bin:/bin", "HOME", home.toString(), launch.keyVariable(), KEY));
        program.environment().putAll(launch.env());
        HostCommand result = HostCommand.run(
                program, launch.stdin().getBytes(UTF_8), new TimeLimit("Codex", Duration.ofSeconds(45)), "");

        var reader = new OutputReader(CODEX);
        new String(result.stdout(), UTF_8)
                .lines()
                .forEach(line -> signals.addAll(reader.read(line.getBytes(UTF_8), false)));
        var turn = new Turn(CODEX);
        signals.forEach(turn::observe);
        turn.stderr(result.stderr().getBytes(UTF_8));
        return turn.verdict(result.status());
    }
}
