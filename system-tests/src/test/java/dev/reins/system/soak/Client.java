package dev.reins.system.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Request;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Does as the manual says: after a 503 or a broken connection it asks again, of the next gateway. Any other error fails. */
final class Client {
    /** A queued run may wait through many faults. */
    private static final Duration PATIENCE = Duration.ofMinutes(20);

    private final List<Victim.Role> gateways;
    private final AtomicInteger turn = new AtomicInteger();
    private final AtomicInteger retries = new AtomicInteger();
    private final AtomicInteger resumptions = new AtomicInteger();

    Client(List<Victim.Role> gateways) {
        this.gateways = gateways;
    }

    Answer ask(Function<Api, Answer> call) {
        return insist(() -> {
            try {
                Answer answer = call.apply(nextGateway());
                if (answer.status() != 503) {
                    return Optional.of(answer);
                }
                answer.problem(503, "unavailable");
            } catch (IllegalStateException noAnswer) {
                // The gateway is down.
            }
            retries.incrementAndGet();
            return Optional.empty();
        });
    }

    void submit(Request request) {
        Answer answer = ask(api -> api.post("/v1/runs", request));
        assertThat(answer.status()).as(answer::text).isIn(200, 202);
    }

    /** For a run that was submitted through the topic. */
    void awaitAdmission(String runId) {
        insist(() -> Optional.of(ask(api -> api.get("/v1/runs/" + runId))).filter(answer -> answer.status() != 404))
                .expect(200);
    }

    JsonNode show(String runId) {
        return ask(api -> api.get("/v1/runs/" + runId)).expect(200).json();
    }

    Entries journal(String runId) {
        return Entries.ofNdjson(ask(api -> api.get("/v1/runs/%s/journal".formatted(runId)))
                .expect(200)
                .text());
    }

    /** Follows a run live to its end, going on after the last entry that it has. */
    Entries follow(String runId) {
        List<JsonNode> seen = new ArrayList<>();
        return insist(() -> {
            long after = seen.isEmpty() ? 0 : seen.getLast().path("seq").asLong();
            try {
                var response = nextGateway().open("/v1/runs/%s/journal?follow=true&after=%d".formatted(runId, after));
                try (var body = new BufferedReader(new InputStreamReader(response.body(), UTF_8))) {
                    if (response.statusCode() != 503) {
                        assertThat(response.statusCode())
                                .as("following %s after %d", runId, after)
                                .isEqualTo(200);
                        for (String line = body.readLine(); line != null; line = body.readLine()) {
                            seen.add(Api.parse(line));
                        }
                        return Optional.of(new Entries(seen));
                    }
                }
            } catch (IllegalStateException | IOException broken) {
                if (!seen.isEmpty() && seen.getLast().path("seq").asLong() > after) {
                    resumptions.incrementAndGet();
                }
            }
            return Optional.empty();
        });
    }

    int retries() {
        return retries.get();
    }

    /** How often a viewer that had got something lost its stream. */
    int resumptions() {
        return resumptions.get();
    }

    static <T> T insist(Callable<Optional<T>> attempt) {
        return Installation.patiently()
                .atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(500))
                .dontCatchUncaughtExceptions()
                .until(attempt, Optional::isPresent)
                .orElseThrow();
    }

    private Api nextGateway() {
        return gateways.get(turn.getAndIncrement() % gateways.size()).reins().api();
    }
}
