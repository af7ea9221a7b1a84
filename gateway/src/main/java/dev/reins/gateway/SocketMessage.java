package dev.reins.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.schemas.RunRequest;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A frame from a WebSocket client. */
record SocketMessage(
        Op op,
        @Nullable JsonNode id,
        @Nullable String token,
        @Nullable RunRequest request,
        @Nullable String runId,
        @Nullable String approvalId,
        @Nullable Boolean allow,
        long after,
        @Nullable String lastEventId,
        @Nullable View view,
        Map<String, String> labels) {

    enum Op {
        AUTH,
        SUBMIT,
        ATTACH,
        DETACH,
        CANCEL,
        APPROVE,
        WATCH
    }

    enum View {
        ENTRIES,
        EVENTS
    }
}
