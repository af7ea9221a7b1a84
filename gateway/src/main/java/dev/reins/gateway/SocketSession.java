package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.harnesses.events.Event;
import dev.reins.harnesses.events.EventId;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Field;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RequestValidator;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.StrictReader;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One WebSocket client: reads its ops and keeps its attachments. Lives on the event loop. */
final class SocketSession {
    private static final Duration AUTH_PATIENCE = Duration.ofSeconds(10);
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(20);
    private static final short POLICY_VIOLATION = 1008;
    private static final int MAX_ATTACHMENTS = 1000;
    private static final int MAX_WATCHES = 32;
    private static final int MAX_OPS_UNDER_WAY = 64;
    private static final int MAX_ID_CHARS = 256;

    private final ServerWebSocket socket;
    private final SocketWriter writer;
    private final Access access;
    private final RunBoard board;
    private final CommandDesk desk;
    private final Viewers viewers;
    private final Map<String, Viewer> attachments = new HashMap<>();
    private final Map<Map<String, String>, SocketWatch> watches = new HashMap<>();
    /** Each run's last op, which its next one waits for, so that a cancel cannot overtake its submit. */
    private final Map<String, Future<?>> lastOps = new HashMap<>();

    private final Runnable regulate = this::regulate;
    private @Nullable String tenant;
    private int opsUnderWay;

    static void accept(RoutingContext request, Access access, RunBoard board, CommandDesk desk, Viewers viewers) {
        String authorization = request.request().getHeader("Authorization");
        String tenant = authorization == null ? null : access.tenantOfHeader(authorization);
        if (!request.request().canUpgradeToWebSocket()) {
            throw new Refusal(ErrorCode.INVALID_REQUEST, "This path is a WebSocket. Connect with a WebSocket client.");
        }
        request.request()
                .toWebSocket()
                .onSuccess(socket ->
                        new SocketSession(socket, access, board, desk, viewers, tenant).listen(request.vertx()));
    }

    private SocketSession(
            ServerWebSocket socket,
            Access access,
            RunBoard board,
            CommandDesk desk,
            Viewers viewers,
            @Nullable String tenant) {
        this.socket = socket;
        this.writer = new SocketWriter(socket);
        this.access = access;
        this.board = board;
        this.desk = desk;
        this.viewers = viewers;
        this.tenant = tenant;
    }

    private void listen(Vertx vertx) {
        long authTimer = vertx.setTimer(AUTH_PATIENCE.toMillis(), _ -> {
            if (tenant == null) {
                socket.close(POLICY_VIOLATION, "No valid token was sent");
            }
        });
        long pings = vertx.setPeriodic(KEEP_ALIVE.toMillis(), _ -> {
            if (!writer.isFull(regulate)) {
                socket.writePing(Buffer.buffer());
            }
        });
        socket.textMessageHandler(text -> onFrame(text.getBytes(UTF_8)));
        socket.binaryMessageHandler(_ -> {
            writer.sendError(null, null, new Refusal(ErrorCode.INVALID_REQUEST, "Send each op as a text frame."));
            regulate();
        });
        socket.exceptionHandler(_ -> socket.close());
        socket.closeHandler(_ -> {
            vertx.cancelTimer(authTimer);
            vertx.cancelTimer(pings);
            attachments.values().forEach(Viewer::close);
            watches.values().forEach(SocketWatch::close);
        });
    }

    private void onFrame(byte[] frame) {
        JsonNode id = null;
        try {
            if (frame.length > RequestValidator.MAX_REQUEST_BYTES) {
                throw RequestValidator.tooLarge();
            }
            JsonNode document = StrictReader.JSON.read(frame, JsonNode.class);
            if (document.path("id").toString().length() > MAX_ID_CHARS) {
                throw Field.invalid("id", "must be at most %d characters".formatted(MAX_ID_CHARS));
            }
            id = document.get("id");
            enqueue(StrictReader.JSON.read(document, SocketMessage.class));
        } catch (Refusal refusal) {
            writer.sendError(id, null, refusal);
        }
        regulate();
    }

    private void enqueue(SocketMessage message) {
        String named = message.request() != null ? message.request().runId() : message.runId();
        String runId = named != null && Field.isIdentifier(named) ? named : null;
        opsUnderWay++;
        Future<?> op = lastOps.getOrDefault(runId, Future.succeededFuture()).transform(_ -> perform(message));
        if (runId != null) {
            lastOps.put(runId, op);
        }
        op.onComplete(done -> {
            opsUnderWay--;
            lastOps.remove(runId, op);
            if (done.failed()) {
                writer.sendError(
                        message.id(),
                        done.cause() instanceof Undecided undecided ? undecided.runId() : runId,
                        Problems.explain(done.cause()));
            }
            regulate();
        });
    }

    /** Reads no more ops from a client that has many under way or does not read the answers. */
    private void regulate() {
        if (writer.isFull(regulate) || opsUnderWay >= MAX_OPS_UNDER_WAY) {
            socket.pause();
        } else {
            socket.resume();
        }
    }

    private Future<?> perform(SocketMessage message) {
        if (Field.present("op", message.op()) == SocketMessage.Op.AUTH) {
            tenant = access.tenantOfToken(message.token());
        }
        if (tenant == null) {
            throw new Refusal(
                    ErrorCode.UNAUTHORIZED,
                    "Send {\"op\":\"auth\",\"token\":TOKEN} first, with the token from server.json.");
        }
        return switch (message.op()) {
            case AUTH -> ok(message);
            case SUBMIT -> submit(tenant, message);
            case ATTACH -> attach(runOf(tenant, message), message);
            case DETACH -> {
                detach(runOf(tenant, message).runId());
                yield ok(message);
            }
            case CANCEL -> desk.cancel(runOf(tenant, message)).compose(_ -> ok(message));
            case APPROVE ->
                desk.answer(
                                runOf(tenant, message),
                                Field.identifier("approvalId", Field.present("approvalId", message.approvalId())),
                                Field.present("allow", message.allow()))
                        .compose(_ -> ok(message));
            case WATCH -> watch(tenant, message);
        };
    }

    private Future<?> submit(String owner, SocketMessage message) {
        checkRoomToAttach();
        return desk.submit(owner, Field.present("request", message.request())).compose(submitted -> {
            writer.send(SocketWriter.frame("run", message.id())
                    .putPOJO("run", submitted.state().run()));
            return attach(submitted.state().key(), message);
        });
    }

    /** Attaching again to a run moves its one cursor. */
    private Future<?> attach(RunKey run, SocketMessage message) {
        if (message.after() < 0) {
            throw Field.invalid("after", "must be 0 or more");
        }
        boolean events = message.view() == SocketMessage.View.EVENTS;
        Field.unsupported("lastEventId", !events && message.lastEventId() != null, "outside the events view");
        EventId after = message.lastEventId() == null
                ? EventId.afterEntry(message.after())
                : EventId.parse("lastEventId", message.lastEventId());
        return viewers.locate(run, EventFeed.seqOf(after), true).map(range -> {
            Run state = range.state().run();
            Feed feed = events
                    ? new EventFeed(state, Event.Names.of(state), after)
                    : new EntryFeed(EntryFormat.ARRAY_ITEMS, message.after());
            detach(run.runId());
            checkRoomToAttach();
            if (!socket.isClosed()) {
                attachments.put(
                        run.runId(),
                        viewers.open(
                                range,
                                feed,
                                new SocketOutlet(
                                        writer, message.id(), run.runId(), () -> attachments.remove(run.runId()))));
            }
            return range;
        });
    }

    private void checkRoomToAttach() {
        if (attachments.size() >= MAX_ATTACHMENTS) {
            throw new Refusal(
                    ErrorCode.TOO_LARGE,
                    "A socket follows at most %d runs at once. Detach from some, or open another."
                            .formatted(MAX_ATTACHMENTS));
        }
    }

    private void detach(String runId) {
        Optional.ofNullable(attachments.remove(runId)).ifPresent(Viewer::close);
    }

    private Future<?> watch(String owner, SocketMessage message) {
        Optional.ofNullable(watches.remove(message.labels())).ifPresent(SocketWatch::close);
        if (watches.size() >= MAX_WATCHES) {
            throw new Refusal(
                    ErrorCode.TOO_LARGE, "A socket has at most %d watches. Open another.".formatted(MAX_WATCHES));
        }
        watches.put(message.labels(), new SocketWatch(board, writer, message.id(), owner, message.labels()));
        return ok(message);
    }

    private Future<?> ok(SocketMessage message) {
        writer.send(SocketWriter.frame("ok", message.id()));
        return Future.succeededFuture();
    }

    private static RunKey runOf(String owner, SocketMessage message) {
        return new RunKey(owner, Field.identifier("runId", Field.present("runId", message.runId())));
    }
}
