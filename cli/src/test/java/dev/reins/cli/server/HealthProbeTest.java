package dev.reins.cli.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class HealthProbeTest {
    @Test
    void namesEachRoleThatIsUnwell() throws Exception {
        Vertx vertx = Vertx.vertx();
        try (var http = HttpClient.newHttpClient()) {
            var probe = new HealthProbe(vertx);
            probe.watch(Role.GATEWAY, Future::succeededFuture);
            probe.watchBlocking(Role.PROJECTOR, () -> Optional.of("It rests."));
            probe.watchBlocking(Role.LAUNCHER, () -> {
                throw new IOException("The engine is gone.");
            });
            int port = probe.listen(Ports.LOOPBACK, 0).await().actualPort();

            HttpResponse<String> answer = http.send(
                    HttpRequest.newBuilder(URI.create("http://127.0.0.1:%d/readyz".formatted(port)))
                            .build(),
                    BodyHandlers.ofString());

            assertThat(answer.statusCode()).isEqualTo(503);
            assertThat(answer.body()).isEqualTo("launcher: The engine is gone.\nprojector: It rests.\n");
        } finally {
            vertx.close().await();
        }
    }
}
