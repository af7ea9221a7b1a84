package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@ExtendWith(SharedServer.class)
class MetricsIT {
    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aFailedRunIsCountedAndItsLogLinesNameIt(Reins reins) throws IOException {
        Api api = reins.api();
        String failures = "reins_run_failures_total{code=\"harness_failed\"}";
        double before = value(api, failures);

        String id = api.submit(Request.shell("echo hello; exit 3"));
        api.awaitEnd(id, "failed");

        Reins.eventually().untilAsserted(() -> {
            assertThat(value(api, failures)).isGreaterThan(before);
            assertThat(reins.log()).contains("default/" + id + " RunDriver: ");
        });
        assertThat(List.of(
                        "reins_phase_seconds_count{phase=\"agent\"}",
                        "reins_line_lag_seconds_count",
                        "reins_launcher_slots"))
                .allMatch(series -> value(api, series) > 0);
        assertThat(api.get("/metrics").text()).doesNotContain(id);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void theOperatorAloneGetsEveryDocumentedMetric(Reins reins) throws IOException {
        reins.api().withToken(null).get("/metrics").problem(401, "unauthorized");

        Answer metrics = reins.api().get("/metrics").expect(200);
        assertThat(metrics.header("Content-Type")).startsWith("text/plain; version=0.0.4");
        assertThat(Pattern.compile("\\b(reins|jvm|process)_[a-z_]+")
                        .matcher(Files.readString(Reins.ROOT.resolve("docs/operations.md")))
                        .results())
                .isNotEmpty()
                .allSatisfy(
                        name -> assertThat(metrics.text()).containsPattern("(?m)^" + name.group() + "(_count)?[ {]"));
    }

    private static double value(Api api, String series) {
        return api.get("/metrics")
                .expect(200)
                .text()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findAny()
                .orElseThrow();
    }
}
