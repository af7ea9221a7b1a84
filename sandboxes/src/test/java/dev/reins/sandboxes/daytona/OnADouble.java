package dev.reins.sandboxes.daytona;

import static org.awaitility.Awaitility.await;

import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.Job;
import dev.reins.sandboxes.Sandbox;
import dev.reins.sandboxes.Specs;
import dev.reins.sandboxes.Transcript;
import dev.reins.sandboxes.daytona.twin.DaytonaDouble;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Gives each test a Daytona of its own, so that it may inject faults and move the clock. */
@Execution(ExecutionMode.CONCURRENT)
abstract class OnADouble {
    static final FencingToken FIRST = FencingToken.FIRST;
    static final Duration PATIENCE = Duration.ofSeconds(30);

    final DaytonaDouble daytona = DaytonaDouble.start();
    final DaytonaAccount account = account(daytona, DaytonaDouble.API_KEY);
    final DaytonaClient client = new DaytonaClient(account, PATIENCE);
    final DaytonaProvider provider = new DaytonaProvider(account, DaytonaSettings.DEFAULT);

    static DaytonaAccount account(DaytonaDouble daytona, String key) {
        return new DaytonaAccount(URI.create(daytona.apiUrl()), () -> key, null);
    }

    static DaytonaSettings settings(Duration keepAlive, Duration patience) {
        DaytonaSettings usual = DaytonaSettings.DEFAULT;
        return new DaytonaSettings(usual.snapshot(), usual.volume(), usual.autoStopMinutes(), keepAlive, patience);
    }

    static ConditionFactory soon() {
        return await().atMost(PATIENCE).pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(20));
    }

    static Job start(Sandbox sandbox, Specs spec) throws IOException {
        Job job = sandbox.job(UUID.randomUUID().toString());
        job.start(spec.build());
        return job;
    }

    static String output(Sandbox sandbox, String script) throws Exception {
        Transcript result = Transcript.toEnd(start(sandbox, Specs.sh(script)));
        return result.stdout() + result.stderr();
    }

    List<String> names() {
        return daytona.sandboxes().stream().map(it -> it.getString("name")).toList();
    }

    String state(String name) throws IOException {
        return client.sandbox(name).orElseThrow().state();
    }

    @AfterEach
    void close() {
        provider.close();
        client.close();
        daytona.close();
    }
}
