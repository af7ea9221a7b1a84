package dev.reins.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run's frames on a WebSocket. */
final class SocketOutlet implements Outlet {
    private final SocketWriter writer;
    private final @Nullable JsonNode id;
    private final String runId;
    private final boolean showsRun;
    private final Runnable whenOver;
    private final byte[] head;

    SocketOutlet(SocketWriter writer, @Nullable JsonNode id, String runId, boolean showsRun, Runnable whenOver) {
        this.showsRun = showsRun;
        this.writer = writer;
        this.id = id;
        this.runId = runId;
        this.whenOver = whenOver;
        head = SocketWriter.listHead(SocketWriter.frame("entries", id).put("runId", runId), "entries");
    }

    @Override
    public boolean isFull(Runnable resume) {
        return writer.isFull(resume);
    }

    @Override
    public void write(List<byte[]> batches) {
        writer.sendList(head, batches);
    }

    @Override
    public void writeEvents(List<EventFeed.Encoded> events, long seq) {
        ObjectNode frame = SocketWriter.frame("events", id)
                .put("runId", runId)
                .put("seq", seq)
                .put("lastEventId", events.getLast().id().toString());
        Buffer items = Buffer.buffer();
        events.forEach(event -> items.appendByte((byte) ',').appendBytes(event.json()));
        writer.sendList(SocketWriter.listHead(frame, "events"), List.of(items.getBytes()));
    }

    @Override
    public void end(Run run) {
        whenOver.run();
        ObjectNode frame = SocketWriter.frame("end", id).put("runId", runId);
        writer.send(showsRun ? frame.putPOJO("run", run) : frame);
    }

    @Override
    public void fail(Refusal why) {
        whenOver.run();
        writer.sendError(id, runId, why);
    }
}
