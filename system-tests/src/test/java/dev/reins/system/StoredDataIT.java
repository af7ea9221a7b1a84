package dev.reins.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.Command;
import dev.reins.schemas.EntryCodec;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunRequest;
import dev.reins.schemas.StoredRun;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.Entries;
import dev.reins.system.fixture.Exited;
import dev.reins.system.fixture.PlainKafka;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.SchemaCompatibilityType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What any released version stored opens whole. {@code src/test/stored} has a directory for each format version. */
class StoredDataIT {
    /** Not every version has them all. */
    private static final List<String> FINISHED = List.of("agent", "failed", "turn", "scattered");

    static List<Path> versions() throws IOException {
        try (Stream<Path> files = Files.list(Reins.ROOT.resolve("system-tests/src/test/stored"))) {
            return files.filter(Files::isDirectory).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("versions")
    void oldAndNewSchemasReadEachOther(Path version) throws IOException {
        for (String name : List.of("Command", "JournalEntry", "Run")) {
            Schema old =
                    new Schema.Parser().parse(version.resolve(name + ".avsc").toFile());
            Schema current = PlainKafka.schema(name);
            for (var pair : List.of(
                    SchemaCompatibility.checkReaderWriterCompatibility(current, old),
                    SchemaCompatibility.checkReaderWriterCompatibility(old, current))) {
                assertThat(pair.getType())
                        .as(pair.getResult().toString())
                        .isEqualTo(SchemaCompatibilityType.COMPATIBLE);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("versions")
    void itsAvroRecordsAreRead(Path version) throws IOException {
        RunRequest request = Command.checked(Command.document(Files.readAllBytes(version.resolve("Command.bin"))))
                .request();
        StoredRun state = StoredRun.decode(Files.readAllBytes(version.resolve("Run.bin")));

        assertThat(state.fingerprint()).isEqualTo(request.fingerprint());
        assertHas(Api.parse(Json.text(state.run())), Files.readString(version.resolve("agent.json")));
        assertThat(EntryCodec.decode(Files.readAllBytes(version.resolve("JournalEntry.bin")))
                        .text())
                .contains("preparing");
    }

    @ParameterizedTest
    @MethodSource("versions")
    void itsDataDirectoryOpensAndCarriesOn(Path version) throws Exception {
        try (var reins = new Reins("stored-" + version.getFileName())
                .config("{ launcher: { pool: later }, retention: { idleThreadDays: 100000 } }")) {
            Exited.run(
                            new ProcessBuilder(
                                    "tar",
                                    "-xzf",
                                    version.resolve("data.tar.gz").toString(),
                                    "-C",
                                    reins.data().toString()),
                            "")
                    .successfully();
            Api api = reins.start().api();

            for (String id : FINISHED.stream()
                    .filter(run -> Files.exists(version.resolve(run + ".json")))
                    .toList()) {
                assertHas(api.show(id), Files.readString(version.resolve(id + ".json")));
                assertThat(api.journal(id))
                        .isEqualTo(Entries.ofNdjson(Files.readString(version.resolve(id + ".ndjson"))));
            }
            for (String request : Files.readAllLines(version.resolve("requests.ndjson"))) {
                api.post("/v1/runs", request).expect(200);
            }
            for (JsonNode artifact : api.show("turn").path("artifacts")) {
                assertThat(api.get("/v1/runs/turn/artifacts/"
                                        + artifact.path("path").asText())
                                .expect(200)
                                .text())
                        .isEqualTo(api.stdout("turn").text());
            }
            assertThat(api.get("/v1/runs/agent/patch").expect(200).text()).contains("+é");
            assertThat(api.get("/v1/runs/agent/events").expect(200).text()).contains("RUN_FINISHED");
            api.post("/v1/runs", Request.shell("true").with("runId", "erased")).problem(409, "run_erased");

            api.awaitEnd("queued", "succeeded");
            assertThat(api.stdout("queued").text()).isEqualTo("at last\n");
            api.cancel("running");
            api.awaitEnd("running", "cancelled");
            assertThat(api.stdout("running").text()).isEqualTo("so far\n");
            JsonNode nextTurn = api.post("/v1/runs", Request.shell("true").with("threadId", "thread"))
                    .expect(202)
                    .json();
            assertThat(nextTurn.path("detail").asText()).contains("host of the thread's sandbox");
        }
    }

    /** A later version may show more. */
    private static void assertHas(JsonNode actual, String stored) {
        assertThat(actual.properties()).containsAll(Api.parse(stored).properties());
    }
}
