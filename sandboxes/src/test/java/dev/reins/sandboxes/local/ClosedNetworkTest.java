package dev.reins.sandboxes.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.reins.sandboxes.Destination;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.Specs;
import dev.reins.sandboxes.Transcript;
import dev.reins.sandboxes.fixture.EchoServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ClosedNetworkTest {
    @AutoClose
    private final EchoServer listed = new EchoServer("127.0.0.2");

    @AutoClose
    private final EchoServer other = new EchoServer("127.0.0.1");

    @TempDir
    private Path root;

    private LocalProvider provider;
    private Job job;

    ClosedNetworkTest() throws IOException {}

    @BeforeEach
    void create() throws IOException {
        provider = new LocalProvider(root, List.of(), List.of());
        job = provider.create(provider.placeFor("closed"), FencingToken.FIRST).job("job");
    }

    @AfterEach
    void destroy() throws IOException {
        provider.destroy(provider.placeFor("closed"));
        provider.close();
    }

    @Test
    void aJobReachesWhatIsListedAndNothingElse() throws Exception {
        Transcript result = run("""
                curl -s $LISTED/plain
                curl -s --proxytunnel $LISTED/tunnel
                curl -s --noproxy '*' $LISTED/relay
                head -c 5000000 /dev/urandom >sent; curl -s --data-binary @sent $LISTED | cmp - sent && echo whole
                curl -s $OTHER; echo $?
                curl -s --noproxy '' $OTHER
                curl -s --noproxy '' --proxytunnel $OTHER; echo $?
                cut -s -d: -f1 /proc/net/dev | while read -r device; do [ "$device" = lo ] || grep "^$device" /proc/net/route; done
                cat
                """, new Destination("127.0.0.2", listed.port(), false));

        assertThat(result.stdout().lines())
                .containsExactly(
                        "/plain",
                        "/tunnel",
                        "/relay",
                        "whole",
                        "7",
                        other.authority() + " is not on this run's sandbox.network.allow.",
                        "56",
                        "input");
        assertThat(result.stderr()).isEmpty();
        assertThat(other.calls()).isZero();
        assertThat(job.blockedHosts()).containsExactly(other.authority());
        await().until(() -> proxy().isEmpty());
    }

    @Test
    void localhostIsTheJobsOwnButForItsListedPorts() throws Exception {
        Transcript result = run("""
                socat TCP4-LISTEN:8080,bind=127.0.0.1 SYSTEM:'read -r line; echo own' &
                curl -s --http0.9 --retry 30 --retry-connrefused localhost:8080
                wait
                curl -s localhost:${OTHER#*:}/host
                for i in $(seq 20); do echo "url = $LISTED/$i"; done | curl -s -K - >/dev/null
                """, new Destination("localhost", other.port(), false));

        assertThat(result.stdout()).isEqualTo("own\n/host\n");
        assertThat(job.blockedHosts()).containsExactly(listed.authority());
    }

    @Test
    void anEmptyListLeavesNoWayOut() throws Exception {
        assertThat(run("curl -s $LISTED; echo $? $http_proxy; ls /opt/reins/.network")
                        .stdout())
                .isEqualTo("7\n");
    }

    @Test
    void withItsProxyDeadAJobReachesNothing() throws Exception {
        job.start(spec(
                        "curl -s $LISTED/before; read -r _; curl -s $LISTED/after || echo closed",
                        new Destination("127.0.0.2", listed.port(), false))
                .interactive()
                .build());
        try (var transcript = new Transcript(job.follow(0, 0))) {
            transcript.until("/before\n");
            proxy().orElseThrow().destroyForcibly();
            await().until(() -> proxy().isEmpty());
            job.send(1, new byte[] {'\n'});

            assertThat(transcript.toEnd().stdout()).isEqualTo("/before\nclosed\n");
        }
    }

    private Optional<ProcessHandle> proxy() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().arguments().stream()
                        .flatMap(Stream::of)
                        .anyMatch(("127.0.0.2," + listed.port() + ",false")::equals))
                .findAny();
    }

    private Specs spec(String script, Destination... allowed) {
        return Specs.sh(script)
                .env(Map.of("LISTED", listed.authority(), "OTHER", other.authority()))
                .reaching(allowed);
    }

    private Transcript run(String script, Destination... allowed) throws Exception {
        job.start(spec(script, allowed)
                .stdin("input\n".getBytes(StandardCharsets.UTF_8))
                .build());
        return Transcript.toEnd(job);
    }
}
