package dev.reins.system;

import static dev.reins.system.fixture.Entries.assertSameBytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LongRunIT {
    private static final int LINES = 200_000;
    private static final String TAIL = "\t\"é\\ 🐎\r";

    @Test
    void twoHundredThousandLinesReadBackByteForByteFromAnyPositionAndAfterARestart() throws Exception {
        byte[] printed = IntStream.rangeClosed(1, LINES)
                .mapToObj(i -> i + TAIL + "\n")
                .collect(Collectors.joining("", "", "no newline"))
                .getBytes(UTF_8);
        try (var reins = new Reins("long-run").start();
                var gate = new Gate();
                var socket = reins.api().socket();
                var readers = Executors.newVirtualThreadPerTaskExecutor()) {
            Api api = reins.api();
            String id =
                    api.submit(Request.shell("%s; seq %d | awk '{ print $0 ENVIRON[\"TAIL\"] }'; printf 'no newline'"
                                    .formatted(gate.pass(), LINES))
                            .with("env.TAIL", TAIL));
            String path = "/v1/runs/" + id;
            InputStream stdout = api.stream(path + "/stdout?follow=true");
            InputStream ndjson = api.stream(path + "/journal?follow=true");
            InputStream sse = api.stream(path + "/journal", "Accept", "text/event-stream");
            var liveStdout = readers.submit(stdout::readAllBytes);
            var liveNdjson = readers.submit(ndjson::readAllBytes);
            var liveSse = readers.submit(sse::readAllBytes);
            socket.attach(id, 0);
            gate.open();

            Entries whole = socket.untilEnd();
            JsonNode run = api.awaitEnd(id, "succeeded");
            assertSameBytes(whole.spanning(0, run.path("lastSeq").asLong()).stdout(), printed);
            assertSameBytes(liveStdout.get(), printed);
            assertSame(Entries.ofNdjson(new String(liveNdjson.get(), UTF_8)), whole);
            assertSame(Entries.ofSse(new String(liveSse.get(), UTF_8)), whole);
            assertReplays(api, id, whole, 77_777, 190_000, whole.all().size() - 1);

            String kafkaSettings = Files.readString(reins.data().resolve("kcat.conf"));
            reins.stop();
            assertThat(reins.data().resolve("server.json")).doesNotExist();
            reins.start();

            assertThat(reins.api()).isEqualTo(api);
            assertThat(reins.data().resolve("kcat.conf")).hasContent(kafkaSettings);
            assertThat(api.show(id)).isEqualTo(run);
            assertReplays(api, id, whole, 0, 199_999);
            assertThat(api.output(Request.shell("echo again"))).isEqualTo("again\n");
        }
    }

    private static void assertReplays(Api api, String id, Entries whole, long... positions)
            throws InterruptedException {
        String path = "/v1/runs/" + id;
        for (long after : positions) {
            Entries expected = whole.after(after);
            try (var socket = api.socket()) {
                assertSame(socket.attach(id, after).untilEnd(), expected);
            }
            assertSame(
                    Entries.ofNdjson(api.get(path + "/journal?after=" + after).text()), expected);
            assertSame(
                    Entries.ofSse(api.get(
                                    path + "/journal",
                                    "Accept",
                                    "text/event-stream",
                                    "Last-Event-ID",
                                    String.valueOf(after))
                            .text()),
                    expected);
            assertSameBytes(api.get(path + "/stdout?after=" + after).bytes(), expected.stdout());
        }
    }

    private static void assertSame(Entries actual, Entries expected) {
        assertThat(Arrays.mismatch(actual.all().toArray(), expected.all().toArray()))
                .as("the first entry that differs")
                .isEqualTo(-1);
    }
}
