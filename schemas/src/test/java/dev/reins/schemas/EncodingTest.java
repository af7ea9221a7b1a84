package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.junit.jupiter.api.Test;

class EncodingTest {
    @Property(seed = "1", tries = 100)
    void avroReadsAndWritesTheSameEntry(@ForAll long number, @ForAll byte[] data, @ForAll boolean more)
            throws IOException {
        var entry = new Entry(number, number - 1, number - 2, "stdout", data, more, !more, number - 3, number - 4);
        byte[] value = EntryCodec.encode(entry);

        GenericRecord read = readByAvro("JournalEntry", value);

        assertThat(Stream.of("epoch", "seq", "at", "data", "more", "last", "stdoutOffset", "stderrOffset")
                        .map(read::get))
                .containsExactly(
                        number, number - 1, number - 2, ByteBuffer.wrap(data), more, !more, number - 3, number - 4);
        assertThat(EntryCodec.decode(writtenByAvro(read)))
                .usingRecursiveComparison()
                .isEqualTo(entry);
    }

    @Test
    void aValueCutShortIsNoEntryAndNoCommand() {
        byte[] entry = EntryCodec.encode(Entry.claim(7, 1000));
        byte[] command = Command.about(Command.Op.CANCEL, "c", RunKey.of("a")).toAvro();

        for (int length = 0; length < entry.length; length++) {
            assertThat(EntryCodec.decode(Arrays.copyOf(entry, length))).isNull();
        }
        for (int length = 0; length < command.length; length++) {
            byte[] cut = Arrays.copyOf(command, length);
            assertThatThrownBy(() -> received(cut)).isInstanceOf(Refusal.class);
        }
    }

    @Property(seed = "2", tries = 100)
    void aRequestKeepsItsFingerprintOnEveryRoute(@ForAll("texts") String text) throws IOException {
        Command sent = received(submit(Json.text(text)));

        Command viaAvro = received(writtenByAvro(readByAvro("Command", sent.toAvro())));
        RunRequest viaStore = Json.read(Json.bytes(viaAvro.request()), RunRequest.class);

        assertThat(viaAvro).isEqualTo(sent);
        assertThat(viaStore.prompt()).isEqualTo(text);
        assertThat(viaStore.fingerprint()).isEqualTo(sent.request().fingerprint());
    }

    /** Long enough for a surrogate pair to meet the end of an encoder's buffer. */
    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of("a", "é", "😀", "\"", "\\", "\n", "\0", "\uFEFF", "😀".repeat(700))
                .list()
                .ofMaxSize(30)
                .map(parts -> String.join("", parts));
    }

    @Test
    void aCommandInTheEarlierSchemaIsRead() throws IOException {
        Schema earlier;
        try (InputStream file = EncodingTest.class.getResourceAsStream("/avro/earlier/Command-1.avsc")) {
            earlier = new Schema.Parser().parse(file);
        }
        Command sent = received(submit("null"));
        var withoutPorts = new BinaryMessageDecoder<GenericRecord>(new GenericData(), earlier);
        withoutPorts.addSchema(readByAvro("Command", sent.toAvro()).getSchema());

        assertThat(Json.text(received(writtenByAvro(withoutPorts.decode(sent.toAvro())))))
                .isEqualTo(Json.text(sent).replace("\"ports\":{\"web\":3000}", ""))
                .doesNotContain("ports");
    }

    @Test
    void halfASurrogatePairIsRefused() {
        for (String half : List.of("\"\\ud83d\"", "\"\\ud83dx\"", "\"x\\ude00\"")) {
            assertThatThrownBy(() -> received(submit("null, \"labels\": {" + half + ": \"v\"}")))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContaining("surrogate");
            assertThatThrownBy(() -> received(submit(half)))
                    .isInstanceOf(Refusal.class)
                    .hasMessageContaining("surrogate");
        }
    }

    @Test
    void aStoredRunSurvivesAvro() throws IOException {
        Run run = Json.read("""
                {"runId": "a", "status": "failed", "harness": "exec", "labels": {"k": "é"}, "lastSeq": 9,
                 "createdAt": "2026-01-02T03:04:05.678Z", "finishedAt": "2026-01-02T03:04:06Z", "exitCode": 0,
                 "result": "", "usage": {"inputTokens": 5000000000, "outputTokens": 2, "costUsd": 0.1},
                 "error": {"code": "timeout", "message": "m", "retryable": true},
                 "output": {"verdict": [1, null, "é"]}, "published": {"branch": "b", "commit": "c"},
                 "artifacts": [{"path": "out/a", "size": 5000000000, "sha256": "0f"}],
                 "warnings": ["w"], "timings": {"queueMs": 3}}""".getBytes(UTF_8), Run.class);
        var span = new JournalIndex.Span(Checkpoint.beforeFirstRecord(4), 20);
        var stored = new StoredRun("acme", run, "f", new JournalIndex(List.of(span), new Checkpoint(20, 2, 9, true)));

        assertThat(StoredRun.decode(writtenByAvro(readByAvro("Run", stored.encode()))))
                .isEqualTo(stored);
    }

    private static byte[] submit(String promptAsJson) {
        return """
                {"op": "submit", "request": {"runId": "a", "harness": "EXEC", "command": ["cat", ""], "prompt": %s,
                 "env": {"Z": "1", "A": ""}, "priority": -3, "sandbox": {"ports": {"web": 3000}}, "limits": {"timeoutSeconds": 5},
                 "workspace": {"source": {"url": "a/b", "depth": 1}, "files": [{"path": "f", "content": ""}]}}}""".formatted(promptAsJson).getBytes(UTF_8);
    }

    private static Command received(byte[] value) {
        return Command.checked(Command.document(value));
    }

    private static GenericRecord readByAvro(String name, byte[] value) throws IOException {
        try (InputStream file = EncodingTest.class.getResourceAsStream("/avro/" + name + ".avsc")) {
            return new BinaryMessageDecoder<GenericRecord>(new GenericData(), new Schema.Parser().parse(file))
                    .decode(value);
        }
    }

    private static byte[] writtenByAvro(GenericRecord record) throws IOException {
        return new BinaryMessageEncoder<GenericRecord>(new GenericData(), record.getSchema())
                .encode(record)
                .array();
    }
}
