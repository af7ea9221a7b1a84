package dev.reins.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.ApiSocket;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedServer.class)
class ViewersIT {
    /** A second gateway, whose heap and direct memory together are smaller than a slow viewer's backlog. */
    @AutoClose
    private static Reins small;

    private static List<Api> gateways;

    @BeforeAll
    static void startASecondGateway(Reins reins) throws IOException {
        small = new Reins("small-gateway")
                .roles("gateway")
                .joining(reins)
                .javaOptions("-Xms64m -Xmx64m -Xmn16m -XX:MaxDirectMemorySize=24m")
                .start();
        gateways = List.of(reins.api(), small.api());
    }

    @Test
    void reconnectingEveryFiftyEntriesToAlternateGatewaysGivesEachOnce() throws Exception {
        try (var start = new Gate();
                var end = new Gate()) {
            String id =
                    gateways.getFirst().submit(Request.shell("%s; seq 1000; %s".formatted(start.pass(), end.pass())));
            List<JsonNode> seen = new ArrayList<>();
            boolean ended = false;
            for (int turn = 0; !ended; turn++) {
                try (var socket = gateways.get(turn % 2).socket().attach(id, seen.size())) {
                    start.open();
                    if (turn == 15) {
                        end.open();
                    }
                    int enough = seen.size() + 50;
                    while (!ended && seen.size() < enough) {
                        JsonNode frame = socket.next();
                        assertThat(frame.path("type").asText())
                                .as(frame::toString)
                                .isIn("entries", "end");
                        ended = frame.has("run");
                        frame.path("entries")
                                .valueStream()
                                .limit(enough - seen.size())
                                .forEach(seen::add);
                    }
                }
            }

            long lastSeq = gateways.getFirst()
                    .awaitEnd(id, "succeeded")
                    .path("lastSeq")
                    .asLong();
            assertThat(new Entries(seen).spanning(0, lastSeq).texts("stdout"))
                    .isEqualTo(IntStream.rangeClosed(1, 1000)
                            .mapToObj(String::valueOf)
                            .toList());
        }
    }

    @Test
    void viewersThatAttachAroundTheLastLineAllSeeTheEnd() throws Exception {
        for (Api api : gateways) {
            List<ApiSocket> viewers = new ArrayList<>();
            try (var gate = new Gate()) {
                String id = api.submit(Request.shell(gate.pass() + "; echo last"));
                gate.awaitArrival();
                gate.open();
                Reins.eventually().pollInterval(Duration.ofMillis(1)).until(() -> {
                    viewers.add(api.socket().attach(id, 0));
                    return api.show(id).has("finishedAt");
                });

                for (ApiSocket viewer : viewers) {
                    assertThat(viewer.untilEnd()
                                    .spanning(0, api.show(id).path("lastSeq").asLong())
                                    .texts("stdout"))
                            .containsExactly("last");
                }
            } finally {
                viewers.forEach(ApiSocket::close);
            }
        }
    }

    @Test
    void viewersThatStopReadingCostNoMemoryDelayNobodyAndCatchUp() throws Exception {
        Api api = small.api();
        int lines = 10_000;
        try (var gate = new Gate()) {
            String id = api.submit(Request.shell("%s; seq -f %%09999.0f %d".formatted(gate.pass(), lines)));
            String stdout = "/v1/runs/" + id + "/stdout?follow=true";
            try (var stalledSocket = api.socket().attach(id, 0);
                    var stalledStream = api.stream(stdout);
                    var reading = api.stream(stdout)) {
                gate.open();

                assertPaddedNumbers(reading, lines);
                api.awaitEnd(id, "succeeded");

                assertPaddedNumbers(stalledStream, lines);
                assertPaddedNumbers(
                        new ByteArrayInputStream(stalledSocket.untilEnd().stdout()), lines);
            }
        }
        assertThat(small.log()).doesNotContain("OutOf");
    }

    /** Lines of 10,000 bytes. */
    private static void assertPaddedNumbers(InputStream in, int lines) throws IOException {
        for (int i = 1; i <= lines; i++) {
            String number = i + "\n";
            Entries.assertSameBytes(
                    in.readNBytes(10_000), ("0".repeat(10_000 - number.length()) + number).getBytes(UTF_8));
        }
        assertThat(in.read()).isEqualTo(-1);
    }
}
