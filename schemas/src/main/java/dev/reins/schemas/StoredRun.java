package dev.reins.schemas;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** A value of the runs topic: the run, and what readers need to serve it. */
public record StoredRun(String tenant, Run run, String fingerprint, JournalIndex index) {
    private static final AvroDocument AVRO = new AvroDocument("Run", "earlier/Run-1");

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
}
