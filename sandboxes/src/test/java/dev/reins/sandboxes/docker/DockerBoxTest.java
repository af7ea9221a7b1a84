package dev.reins.sandboxes.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.reins.sandboxes.fixture.Podman;
import dev.reins.sandboxes.remote.Box;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DockerBoxTest {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static Engine engine;
    private static Containers containers;
    private static DockerBox box;

    @BeforeAll
    static void start() throws IOException {
        engine = new Engine(Podman.shared()::socket);
        containers = new Containers(engine, new DockerSettings(null, null, "none", null, null, null));
        box = newBox("box-test");
    }

    private static DockerBox newBox(String name) throws IOException {
        var container = containers.create(
                name, new Containers.Plan(Podman.STOCK_IMAGE, Map.of(Labels.SANDBOX, name), List.of()));
        containers.start(name, container);
        return new DockerBox(engine, container.id());
    }

    @AfterAll
    static void stop() throws IOException {
        containers.remove(box.id());
        engine.close();
    }

    @Test
    void aScriptRunsAsRootAndReadsItsSecretFromStdin() throws IOException {
        String secret = "x".repeat(200_000);
        assertThat(box.runWithSecret("id -u; head -n 1 | wc -c >&2; exit 7", secret, PATIENCE))
                .isEqualTo(new Box.Reply(7, "0\n200001\n"));
    }

    @Test
    void aFileGoesInAndComesOutWhole(@TempDir Path directory) throws IOException {
        byte[] bytes = new byte[8_000_001];
        new Random(1).nextBytes(bytes);
        box.upload(Files.write(directory.resolve("file"), bytes), "/tmp/it's $HOME é", PATIENCE);
        try (InputStream back = box.download("/tmp/it's $HOME é", PATIENCE);
                InputStream missing = box.download("/tmp/missing", PATIENCE)) {
            assertThat(Arrays.mismatch(back.readAllBytes(), bytes)).isEqualTo(-1);
            assertThatThrownBy(missing::read).hasMessageContaining("/tmp/missing cannot be read");
        }
    }

    @Test
    void closingAStreamEndsABlockedReadAndTheScript() throws IOException {
        InputStream stream = box.open("echo ready; sleep 612", PATIENCE);
        assertThat(new String(stream.readNBytes(6), UTF_8)).isEqualTo("ready\n");
        var read = new FutureTask<>(() -> stream.read());
        Thread reader = Thread.startVirtualThread(read);
        await().pollDelay(Duration.ZERO).until(() -> reader.getState() == Thread.State.WAITING);
        stream.close();
        assertThatThrownBy(read::get).hasCauseInstanceOf(IOException.class);
        await().atMost(PATIENCE)
                .until(() -> box.run("pgrep -f 'sleep 61[2]'", PATIENCE).status() == 1);
    }

    @Test
    void aScriptHasADeadline() {
        assertThatThrownBy(() -> box.run("sleep 600", Duration.ofMillis(300)))
                .hasMessageContaining("did not end within");
    }

    @Test
    void aContainerThatIsStoppedOrRemovedIsGone() throws IOException {
        DockerBox doomed = newBox("box-test-doomed");
        try (InputStream stream = doomed.open("echo; sleep 600", PATIENCE)) {
            assertThat(stream.read()).isEqualTo('\n');
            engine.post("/containers/" + doomed.id() + "/stop").check("stop");
            assertThatThrownBy(stream::read).isInstanceOf(Box.Gone.class).hasMessageContaining("stopped");
        }
        containers.remove(doomed.id());
        assertThatThrownBy(() -> doomed.run("true", PATIENCE))
                .isInstanceOf(Box.Gone.class)
                .hasMessageContaining("removed");
    }
}
