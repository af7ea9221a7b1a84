package dev.reins.schemas;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** A value of the runs topic: the run, and what readers need to serve it. */
public record StoredRun(String tenant, Run run, String fingerprint, JournalIndex index) {
    private static final AvroDocument AVRO = new AvroDocument("Run", "earlier/Run-1");

    /** Pages are of no use to readers of the topic, so they stay out of its schema. */
    private static final String PAGES_HEADER = "pages";

    public RunKey key() {
        return new RunKey(tenant, run.runId());
    }

    public byte[] encode() {
        ObjectNode document = Json.MAPPER.valueToTree(run);
        document.put("tenant", tenant).put("fingerprint", fingerprint).set("index", Json.MAPPER.valueToTree(index));
        return AVRO.encode(document);
    }

    public static StoredRun decode(byte[] value) {
        JsonNode document = AVRO.decode(value);
        return new StoredRun(
                document.path("tenant").asText(),
                Json.MAPPER.convertValue(document, Run.class),
                document.path("fingerprint").asText(),
                Json.MAPPER.convertValue(document.path("index"), JournalIndex.class));
    }

    public Headers headers() {
        var headers = new RecordHeaders();
        return index.pages().isEmpty() ? headers : headers.add(PAGES_HEADER, Json.bytes(index.pages()));
    }

    /** With the pages that its record's headers name. */
    public StoredRun withPages(Headers headers) {
        Header pages = headers.lastHeader(PAGES_HEADER);
        return pages == null
                ? this
                : new StoredRun(
                        tenant,
                        run,
                        fingerprint,
                        new JournalIndex(
                                index.spans(),
                                index.frontier(),
                                List.of(Json.read(pages.value(), JournalIndex.Page[].class))));
    }
}
