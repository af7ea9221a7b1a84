package dev.reins.system.specs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.system.fixture.Api;
import dev.reins.system.fixture.ApiSocket;
import dev.reins.system.fixture.Events;
import dev.reins.system.fixture.PlainKafka;
import dev.reins.system.fixture.Reins;
import dev.reins.system.fixture.Request;
import dev.reins.system.fixture.SharedServer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Real frames and records, held to the AsyncAPI file. */
@ExtendWith(SharedServer.class)
class AsyncApiIT {
    /** Gives most kinds of event, a line that is not UTF-8 and one with no end. */
    private static final String AGENT = """
            echo '{"type":"item.completed","item":{"id":"1","type":"reasoning","text":"hm"}}'
            echo '{"type":"item.started","item":{"id":"2","type":"command_execution","command":"ls"}}'
            echo '{"type":"error","message":"retrying"}'
            echo '{"type":"item.completed","item":{"id":"3","type":"agent_message","text":"hi"}}'
            printf '\\377\\nunfinished' >&2
            echo '{"type":"turn.completed"}'
            """;

    private final Reins reins;
    private final Spec spec;
    private final Set<String> seen = new HashSet<>();
    private final Request request = Request.codexStub(AGENT);

    AsyncApiIT(Reins reins) {
        this.reins = reins;
        spec = Spec.served(reins.api(), "/asyncapi.json");
    }

    @Test
    void everyFrameIsAsDescribed() throws InterruptedException {
        try (ApiSocket socket = reins.api().withToken(null).socket()) {
            ask(
                    socket,
                    "{\"op\":\"auth\",\"id\":1,\"token\":\"%s\"}"
                            .formatted(reins.api().token()),
                    "ok");
            ask(socket, "{\"op\":\"watch\",\"labels\":{\"kind\":\"none\"}}", "ok");
            ask(socket, request.asSubmit(), "end");
            ask(socket, about("attach", ",\"view\":\"events\",\"lastEventId\":\"1.0\""), "end");
            ask(socket, about("detach", ""), "ok");
            ask(socket, about("cancel", ""), "ok");
            ask(socket, about("approve", ",\"approvalId\":\"none\",\"allow\":true"), "error");

            assertThat(seen)
                    .containsExactlyInAnyOrderElementsOf(messages("socket")
                            .propertyStream()
                            .map(Map.Entry::getKey)
                            .toList());
            assertThat(opsListedIn(socket.send("{\"op\":\"unknown\"}").next("error")))
                    .isSubsetOf(seen);
        }
    }

    @Test
    void everyRecordIsAsDescribed() throws Exception {
        command(request.asSubmit());
        Events.inTopic(reins, request.id()).forEach(event -> check("events", "event", event));
        for (var topic : Map.of("runs", "run", "journal", "entry").entrySet()) {
            var decoder =
                    new BinaryMessageDecoder<GenericRecord>(GenericData.get(), avro(topic.getKey(), topic.getValue()));
            assertThat(reins.kafka().records(address(topic.getKey()), request.id()))
                    .isNotEmpty()
                    .allSatisfy(record -> assertThat(
                                    decoder.decode(record.value()).getSchema().getFields())
                            .isNotEmpty());
        }
        assertThat(avro("commands", "avro")).isEqualTo(PlainKafka.schema("Command"));

        command(about("cancel", ""));
        command(about("approve", ",\"approvalId\":\"none\",\"allow\":false"));
        command(about("erase", ",\"id\":\"mine\",\"tenant\":\"default\""));
        check(
                "rejections",
                "rejection",
                reins.kafka().awaitRejection(command(request.with("priority", 1).asSubmit())));
        long unknown = reins.kafka().command("{\"op\":\"unknown\"}".getBytes(UTF_8));
        assertThat(opsListedIn(reins.kafka().awaitRejection(unknown))).isSubsetOf(seen);
    }

    private String about(String op, String more) {
        return "{\"op\":\"%s\",\"runId\":\"%s\"%s}".formatted(op, request.id(), more);
    }

    private void ask(ApiSocket socket, String op, String lastType) throws InterruptedException {
        checkOp("socket", op);
        socket.send(op);
        for (String type = ""; !type.equals(lastType); ) {
            JsonNode frame = socket.next();
            type = frame.path("type").asText();
            check("socket", type, frame);
        }
    }

    private long command(String json) throws Exception {
        checkOp("commands", json);
        return reins.kafka().send(new ProducerRecord<>(address("commands"), json.getBytes(UTF_8)));
    }

    private void checkOp(String channel, String json) {
        JsonNode op = Api.parse(json);
        check(channel, op.path("op").asText(), op);
    }

    private void check(String channel, String message, JsonNode value) {
        spec.check(messages(channel).required(message).required("payload"), value);
        seen.add(message);
    }

    private Schema avro(String channel, String message) {
        return new Schema.Parser()
                .parse(messages(channel).required(message).at("/payload/schema").toString());
    }

    private JsonNode messages(String channel) {
        return spec.document().requiredAt("/channels/" + channel + "/messages");
    }

    private String address(String channel) {
        return spec.document().requiredAt("/channels/" + channel + "/address").asText();
    }

    private static List<String> opsListedIn(JsonNode refusal) {
        return List.of(refusal.path("message")
                .asText()
                .replaceAll(".*one of |\\.$", "")
                .split(", "));
    }
}
