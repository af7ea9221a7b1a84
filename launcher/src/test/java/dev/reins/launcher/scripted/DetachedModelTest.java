package dev.reins.launcher.scripted;

import static dev.reins.sandboxes.HostRoute.LOOPBACK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.reins.sandboxes.HostRoute;
import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DetachedModelTest {
    @TempDir
    Path directory;

    @AfterEach
    void stop() {
        new DetachedModel(directory).stop();
    }

    /** Stands in for a launcher. */
    static final class Starter {
        public static void main(String[] arguments) throws Exception {
            System.out.println(new DetachedModel(Path.of(arguments[0]))
                    .lease("run", Instant.now().plusSeconds(600), LOOPBACK));
            System.in.transferTo(OutputStream.nullOutputStream());
        }

        private Starter() {}
    }

    @Test
    void outlivesItsStarterUntilEveryLeaseIsReleasedOrOver() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process starter = new ProcessBuilder(
                        java,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Starter.class.getName(),
                        directory.toString())
                .start();
        String url = starter.inputReader(UTF_8).readLine();
        starter.destroyForcibly().waitFor();

        assertAnswers(url);
        assertThat(new DetachedModel(directory).baseUrl(LOOPBACK))
                .isEqualTo(url)
                .endsWith("/v1");
        ModelRecord model = ModelRecord.read(directory).orElseThrow();
        assertThat(Files.readString(Path.of("/proc/" + model.pid() + "/environ"))
                        .split("\0"))
                .allMatch(variable -> variable.startsWith("LC_ALL=") || variable.startsWith("CLASSPATH="));
        assertThat(Files.readString(Path.of("/proc/" + model.pid() + "/stat")).split(" ")[5])
                .as("its session")
                .isEqualTo(Long.toString(model.pid()));

        var heirs = new DetachedModel(directory);
        heirs.stopUnlessLeased();
        assertThat(heirs.lease("overdue", Instant.now(), LOOPBACK)).isEqualTo(url);
        assertAnswers(url);

        heirs.release("run");
        await().until(() -> model.process().isEmpty());
    }

    @Test
    void manyCallersShareOneProcessAndAStaleRecordIsNotTrusted() throws Exception {
        new ModelRecord("gone", ProcessHandle.current().pid(), 1).write(directory);
        var urls = new HashSet<String>();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Callable<String> start = () -> new DetachedModel(directory).baseUrl(LOOPBACK);
            for (var url : threads.invokeAll(Collections.nCopies(8, start))) {
                urls.add(url.get());
            }
        }
        assertThat(urls).hasSize(1).doesNotContain(ScriptedModelServer.baseUrl("127.0.0.1", 1));
        assertAnswers(urls.iterator().next());
    }

    @Test
    void exitsWhenItsDirectoryIsDeleted() throws Exception {
        Path own = directory.resolve("own");
        assertAnswers(new DetachedModel(own).baseUrl(LOOPBACK));
        ModelRecord model = ModelRecord.read(own).orElseThrow();
        for (File file : own.toFile().listFiles()) {
            Files.delete(file.toPath());
        }
        Files.delete(own);
        await().until(() -> model.process().isEmpty());
    }

    @Test
    void aRouteGetsAModelAtItsOwnAddressAloneAndNeverAtAPublicOne() throws Exception {
        var route = new HostRoute("127.0.0.2", "host.test");
        DetachedModel model = new DetachedModel(directory).along(route);
        try {
            String url = model.baseUrl(route);
            assertThat(url).startsWith("http://host.test:");
            assertAnswers(url.replace("host.test", "127.0.0.2"));
            assertThat(ModelRecord.read(directory)).isEmpty();
        } finally {
            model.stop();
        }

        var everywhere = new HostRoute("0.0.0.0", "host.test");
        assertThatThrownBy(() -> new DetachedModel(directory).along(everywhere).baseUrl(everywhere))
                .hasMessageContaining("no public address");
    }

    private static void assertAnswers(String baseUrl) throws Exception {
        assertThat(ScriptedModelServerTest.send(baseUrl + "/responses", "{}").body())
                .contains("Hello");
    }
}
