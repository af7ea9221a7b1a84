package dev.reins.system;

import static dev.reins.system.fixture.Reins.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.PlainKafka;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A Kafka client can stand in for the gateway. */
@ExtendWith(SharedServer.class)
class KafkaClientsIT {
    private final Reins reins;
    private final PlainKafka kafka;

    KafkaClientsIT(Reins reins) throws IOException {
        this.reins = reins;
        this.kafka = reins.kafka();
    }

    @Test
    void anAvroCommandRunsAndIsTheSameRequestAsItsJson() throws Exception {
        kafka.command(avroSubmit("from-avro"));

        GenericRecord state = awaitSuccess("from-avro");
        assertThat(state.get("exitCode")).isEqualTo(0);
        assertThat(state.get("lastSeq"))
                .isEqualTo((long) kafka.journal("from-avro").size());
        assertThat(kafka.lines("from-avro", "stdout")).containsExactly("from Avro ✓");
        reins.api()
                .post("/v1/runs", Request.shell("echo from Avro ✓").with("runId", "from-avro"))
                .expect(200);
    }

    static Stream<Arguments> garbage() throws IOException {
        byte[] binary = new byte[500];
        new Random(1).nextBytes(binary);
        byte[] avro = avroSubmit("cut");
        Request request = Request.shell("true");
        return Stream.of(
                Arguments.argumentSet("binary", binary, "JSON"),
                Arguments.argumentSet("null value", null, "JSON"),
                Arguments.argumentSet("cut Avro", Arrays.copyOf(avro, avro.length / 2), "cut short"),
                Arguments.argumentSet("Avro marker alone", Arrays.copyOf(avro, 2), "fingerprint"),
                json("null", "null", "one JSON object"),
                json("deep nesting", "[".repeat(5000) + "]".repeat(5000), "nested too deeply"),
                json("unknown field", request.with("colour", "red").asSubmit(), "request.colour"),
                json("no run id", "{\"op\":\"cancel\"}", "runId"),
                json(
                        "null in a list",
                        request.with("command", Arrays.asList("a", null)).asSubmit(),
                        "command[1]"),
                json(
                        "null in a map",
                        request.with("env", Collections.singletonMap("A", null)).asSubmit(),
                        "env.A"),
                json(
                        "lone surrogate in a value",
                        request.with("prompt", "a@ b").asSubmit().replace("@", "\\ud800"),
                        "prompt"),
                json(
                        "lone surrogate at the end",
                        request.with("labels.a", "@").asSubmit().replace("@", "\\ud800"),
                        "labels.a"),
                json("lone surrogate in a name", "{\"op\":\"cancel\",\"id\":\"\\ud800x\",\"\\udc00\":1}", "surrogate"));
    }

    @ParameterizedTest
    @MethodSource("garbage")
    void garbageBecomesARejectionAndTheNextCommandRuns(byte[] value, String explanation) throws Exception {
        long offset = kafka.command(value);
        Request next = Request.shell("true");
        kafka.command(next.asSubmit().getBytes(UTF_8));

        awaitSuccess(next.id());

        JsonNode rejection = kafka.awaitRejection(offset);
        assertThat(rejection.path("code").asText()).isEqualTo("invalid_request");
        assertThat(rejection.path("message").asText()).contains(explanation);
    }

    @Test
    void aSendersClockDecidesNothing() throws Exception {
        Instant start = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        for (long timestamp :
                new long[] {0, 1, start.plus(Duration.ofMinutes(50)).toEpochMilli()}) {
            Request request = Request.shell("true").with("limits.queueSeconds", 60);
            long offset = kafka.send(new ProducerRecord<>("reins.commands", 0, timestamp, "any key", new byte[] {'?'}));
            kafka.send(new ProducerRecord<>(
                    "reins.commands",
                    0,
                    timestamp,
                    "any key",
                    request.asSubmit().getBytes(UTF_8)));

            assertThat(kafka.awaitRejection(offset).path("code").asText()).isEqualTo("invalid_request");
            assertThat(Instant.ofEpochMilli((long) awaitSuccess(request.id()).get("createdAt")))
                    .isBetween(start, Instant.now());
        }
    }

    @Test
    void aRejectionNamesItsRun() throws Exception {
        JsonNode rejection =
                kafka.awaitRejection(kafka.command("{\"op\":\"cancel\",\"runId\":\"nobody\"}".getBytes(UTF_8)));

        assertThat(rejection.path("code").asText()).isEqualTo("not_found");
        assertThat(rejection.path("runId").asText()).isEqualTo("nobody");
    }

    private GenericRecord awaitSuccess(String runId) {
        GenericRecord last = eventually()
                .until(
                        () -> kafka.states(runId),
                        states -> !states.isEmpty() && states.getLast().get("finishedAt") != null)
                .getLast();
        assertThat(last.get("status")).as("%s", last).hasToString("succeeded");
        return last;
    }

    private static Arguments json(String name, String value, String explanation) {
        return Arguments.argumentSet(name, value.getBytes(UTF_8), explanation);
    }

    private static byte[] avroSubmit(String runId) throws IOException {
        Schema command = PlainKafka.schema("Command");
        GenericRecord request = new GenericRecordBuilder(
                        command.getField("request").schema().getTypes().get(1))
                .set("runId", runId)
                .set("harness", "exec")
                .set("command", List.of("bash", "-c", "echo from Avro ✓"))
                .build();
        var out = new ByteArrayOutputStream();
        new BinaryMessageEncoder<GenericRecord>(GenericData.get(), command)
                .encode(
                        new GenericRecordBuilder(command)
                                .set(
                                        "op",
                                        new GenericData.EnumSymbol(
                                                command.getField("op").schema(), "submit"))
                                .set("request", request)
                                .build(),
                        out);
        return out.toByteArray();
    }
}
