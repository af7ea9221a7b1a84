package dev.reins.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.reins.cli.doctor.Finding.Level;
import dev.reins.cli.server.Config;
import dev.reins.cli.server.DataDirectory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.SynchronousQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
    private static final Duration LIMIT = Duration.ofSeconds(30);

    @TempDir
    Path root;

    @Test
    void checksRunSideBySideAndAFailureHasItsChecksLevel() throws InterruptedException {
        var both = new CyclicBarrier(2);
        Callable<Finding> meet = () -> {
            both.await();
            return Finding.ok("met");
        };
        Callable<Finding> fail = () -> {
            throw new IOException("Mend it.");
        };
        assertThat(Check.runAll(
                        List.of(
                                Check.vital("a", meet),
                                Check.vital("b", fail),
                                Check.optional("c", fail),
                                Check.vital("d", meet)),
                        LIMIT))
                .containsExactly(
                        new Check.Result("a", Level.OK, "met"),
                        new Check.Result("b", Level.PROBLEM, "Mend it."),
                        new Check.Result("c", Level.WARNING, "Mend it."),
                        new Check.Result("d", Level.OK, "met"));
    }

    @Test
    void aProbeThatHangsIsGivenUp() throws InterruptedException {
        Check.Result result = Check.runAll(
                        List.of(Check.vital("a", new SynchronousQueue<Finding>()::take)), Duration.ofMillis(50))
                .getFirst();
        assertThat(result.level()).isEqualTo(Level.PROBLEM);
        assertThat(result.message()).startsWith("No answer");
    }

    @Test
    void littleSpaceWarnsAndAlmostNoneIsAProblem() {
        assertThat(Stream.of(99, 100, 2047, 2048)
                        .map(free -> MachineChecks.space(root, free).level()))
                .containsExactly(Level.PROBLEM, Level.WARNING, Level.WARNING, Level.OK);
    }

    @Test
    void theDataDirectoryNeedNotExistButMustBePossible() throws Exception {
        assertThat(MachineChecks.data(root.resolve("a/b")).probe().call().message())
                .contains("MiB free");
        assertThat(root).isEmptyDirectory();
        assertThat(MachineChecks.data(Files.createFile(root.resolve("a")).resolve("b"))
                        .probe()
                        .call()
                        .level())
                .isEqualTo(Level.PROBLEM);
    }

    @Test
    void keysAreNamedAndNeitherShownNorSent() throws Exception {
        assertThat(codexChecks("", Map.of())).singleElement().asString().contains("WARNING", "OPENAI_API_KEY");
        assertThat(codexChecks("", Map.of("OPENAI_API_KEY", "hush")))
                .singleElement()
                .asString()
                .contains("OK", "the variable OPENAI_API_KEY")
                .doesNotContain("hush");

        List<String> heard = new CopyOnWriteArrayList<>();
        HttpServer model =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", exchange -> {
                    heard.add(exchange.getRequestHeaders().entrySet().toString());
                    exchange.sendResponseHeaders(401, -1);
                });
        model.start();
        String yaml = "secrets: {K: {env: V}}\nmodels: {codex: {keySecret: K, baseUrl: 'http://127.0.0.1:%d/v1'}}"
                .formatted(model.getAddress().getPort());
        try {
            assertThat(codexChecks(yaml, Map.of("V", "hush")))
                    .extracting(Check.Result::message)
                    .containsExactly(
                            "It is in the secret K.",
                            "127.0.0.1:%d answers.".formatted(model.getAddress().getPort()));
            assertThat(heard).singleElement().asString().doesNotContain("hush");
        } finally {
            model.stop(0);
        }
        assertThat(codexChecks(yaml, Map.of()))
                .extracting(Check.Result::level)
                .containsExactly(Level.WARNING, Level.WARNING);
    }

    @Test
    void aVendorIsKnownByItsHost() {
        assertThat(ModelChecks.isVendors(URI.create("https://API.openai.com/v2")))
                .isTrue();
        assertThat(ModelChecks.isVendors(URI.create("http://127.0.0.1:8000/v1")))
                .isFalse();
    }

    private List<Check.Result> codexChecks(String yaml, Map<String, String> environment)
            throws IOException, InterruptedException {
        Config config = Config.load(Files.writeString(root.resolve("config.yaml"), yaml), new DataDirectory(root));
        return Check.runAll(
                new ModelChecks(config, environment)
                        .all().stream()
                                .filter(check -> check.name().endsWith(" codex"))
                                .toList(),
                LIMIT);
    }
}
