package dev.reins.system.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Answer;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Gate;
import dev.reins.system.fixture.PlainKafka;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What the gateway and the command line make of a sandbox's services and files. */
@ExtendWith(SharedServer.class)
@Execution(ExecutionMode.CONCURRENT)
class VisitsIT {
    private final Reins reins;
    private final Api api;

    VisitsIT(Reins reins) {
        this.reins = reins;
        this.api = reins.api();
    }

    @Test
    void whatCannotLeadToASandboxIsRefusedAtOnce() {
        Request request = Request.shell("true").with("pool", "nobodys");
        String run = "/v1/runs/" + api.submit(request.with("threadId", request.id()));

        assertThat(api.get(run + "/files/").problem(409, "no_sandbox")).contains("queued");
        api.post(run + "/services/browser", "").problem(409, "no_sandbox");
        api.post(run + "/services/a%20b", "").problem(400, "invalid_request");
        api.get(run + "/files/a?as=png").problem(400, "invalid_request");
        api.get(run + "/files/a%2F..%2F..%2Fb").problem(400, "invalid_request");
        api.get(run + "/files/%2Fetc").problem(400, "invalid_request");

        api.cancel(request.id());
        api.awaitEnd(request.id());
        assertThat(reader(request.id()).get(run + "/files/").problem(403, "forbidden"))
                .contains("belong to its thread");
    }

    /** The run's thread never had a sandbox, so no launcher answers but this test. */
    @Test
    void onlyAUrlOfAnotherOriginIsPassedOn(@TempDir Path home) throws Exception {
        Request request = Request.shell("true").with("pool", "nobodys");
        String id = api.submit(request.with("threadId", request.id()));
        api.cancel(id);
        api.awaitEnd(id);
        String run = "/v1/runs/" + id;
        String elsewhere = "http://token.localhost:1/a?b=c";

        try (var kafka = new PlainKafka(Path.of(reins.info().path("kafka").asText()))) {
            Answer file = answering(kafka, id, "a.txt", elsewhere, () -> api.get(run + "/files/a.txt"));
            assertThat(file.expect(302).header("Location")).isEqualTo(elsewhere);
            assertThat(file.header("Cache-Control")).isEqualTo("no-store");

            Cli.Result opened =
                    answering(kafka, id, "web", elsewhere, () -> cli(home).run("open", id, "Web"));
            assertThat(opened.exited(0).out()).isEqualTo(elsewhere + "\n");

            Answer own = answering(kafka, id, "own", api.url() + "/a", () -> api.post(run + "/services/own", ""));
            assertThat(own.problem(500, "internal")).contains("services.url");
        }
    }

    @Test
    void filesAreListedAndSavedWholeOrNotAtAll(@TempDir Path home) throws Exception {
        try (var gate = new Gate()) {
            String script = "mkdir docs; echo one >'docs/a #1+'; echo $API_TOKEN >$'key\\e[2J'; " + gate.pass();
            String id = api.submit(Request.shell(script).with("secrets", List.of("API_TOKEN")));
            gate.awaitArrival();
            Cli cli = cli(home);

            assertThat(cli.run("files", id).exited(0).out())
                    .contains(" docs/\n", " B  key")
                    .doesNotContain("\033");
            assertThat(cli.run("files", id, "docs/a #1+", "-o", "out").exited(0).out())
                    .isEqualTo("out/a #1+\n");
            assertThat(cli.shell(home, "cat out/*").out()).isEqualTo("one\n");
            assertThat(cli.run("files", id, "docs/a #1+", "-o", "out").exited(2).err())
                    .contains("--force");
            assertThat(cli.run("files", id, "key\033[2J", "-o", "none")
                            .exited(2)
                            .err())
                    .contains("secrets");
            assertThat(home.resolve("none")).isEmptyDirectory();
            reader(id).get("/v1/runs/" + id + "/files/docs").expect(200);
        }
    }

    private static <T> T answering(PlainKafka kafka, String runId, String wished, String url, Callable<T> call)
            throws Exception {
        var outcome = new FutureTask<>(call);
        Thread.startVirtualThread(outcome);
        JsonNode ask = Reins.eventually()
                .until(
                        () -> kafka.records("reins.visits").stream()
                                .map(record -> Api.parse(new String(record.value(), UTF_8)))
                                .filter(visit -> visit.path("threadId").asText().equals(runId)
                                        && visit.path("wish").toString().contains('"' + wished + '"'))
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
        String link = """
                {"type": "Link", "id": %s, "url": "%s", "expiresAt": "2030-01-01T00:00:00Z"}""".formatted(ask.path("id"), url);
        kafka.send(new ProducerRecord<>("reins.visits", link.getBytes(UTF_8)));
        return outcome.get();
    }

    private Api reader(String runId) {
        return api.withToken(api.post("/v1/runs/" + runId + "/tokens", "{\"scopes\": [\"files\"]}")
                .json()
                .path("token")
                .asText());
    }

    private Cli cli(Path home) throws IOException {
        var cli = new Cli(home);
        cli.environment.put("REINS_DATA", reins.data().toString());
        return cli;
    }
}
