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

    private static final Duration KEEP_ALIVE = Duration.ofSeconds(20);
    private static final short POLICY_VIOLATION = 1008;
    private static final int MAX_ATTACHMENTS = 1000;
    private static final int MAX_WATCHES = 32;
    private static final int MAX_OPS_UNDER_WAY = 64;
    private static final int MAX_ID_CHARS = 256;
    private static final int MAX_ANONYMOUS_ERRORS = 10;

    private final ServerWebSocket socket;
    private final SocketWriter writer;
    private final SocketPass pass;
    private final RunBoard board;
    private final CommandDesk desk;
    private final Viewers viewers;
    private final Map<String, Held> attachments = new HashMap<>();
    private final Map<Map<String, String>, Held> watches = new HashMap<>();
    /** Each run's last op, which its next one waits for, so that a cancel cannot overtake its submit. */
    private final Map<String, Future<?>> lastOps = new HashMap<>();

    private final Runnable regulate = this::regulate;

    /** Which every later op waits for, since a JWT's keys may have to be fetched. */
    private Future<?> lastAuth = Future.succeededFuture();

    private int opsUnderWay;
    private int anonymousErrors;
    private boolean over;

    /** An attachment or a watch, and its place among the tenant's. */
    private record Held(Runnable stop, Runnable leave) {
        void close() {
            stop.run();
            leave.run();
        }
    }

    static void accept(RoutingContext request, Access access, RunBoard board, CommandDesk desk, Viewers viewers) {

        if (!request.request().canUpgradeToWebSocket()) {
            throw new Refusal(ErrorCode.INVALID_REQUEST, "This path is a WebSocket. Connect with a WebSocket client.");
        }
        var pass = new SocketPass(access, request);
        Future.succeededFuture()
                .compose(_ -> request.request().toWebSocket())
                .onSuccess(socket -> new SocketSession(socket, pass, board, desk, viewers).listen(request.vertx()))
                .onFailure(_ -> pass.close());
    }

    private SocketSession(ServerWebSocket socket, SocketPass pass, RunBoard board, CommandDesk desk, Viewers viewers) {
        this.socket = socket;
        this.writer = new SocketWriter(socket);
        this.pass = pass;
        this.board = board;
        this.desk = desk;
        this.viewers = viewers;
    }

    private void listen(Vertx vertx) {
        pass.start(this::dismiss);
        long pings = vertx.setPeriodic(KEEP_ALIVE.toMillis(), _ -> {
            if (!writer.isFull(regulate)) {
                socket.writePing(Buffer.buffer());
            }
        });
        socket.textMessageHandler(text -> onFrame(text.getBytes(UTF_8)));
        socket.binaryMessageHandler(_ -> {
            refuse(null, null, new Refusal(ErrorCode.INVALID_REQUEST, "Send each op as a text frame."));
            regulate();
        });
        socket.exceptionHandler(_ -> socket.close());
        socket.closeHandler(_ -> {
            vertx.cancelTimer(pings);
            stopStreams();
            pass.close();
        });
    }

    /** The streams stop at once, since a client can put off the closing. */
    private void dismiss() {
        stopStreams();
        if (!pass.isAnonymous()) {
            writer.sendError(null, null, Caller.expired());
        }
        socket.close(POLICY_VIOLATION, pass.isAnonymous() ? "No valid token was sent" : "The token has expired");
    }

    private void stopStreams() {
        over = true;
        attachments.values().forEach(Held::close);
        watches.values().forEach(Held::close);
        attachments.clear();
        watches.clear();
    }

    private void refuse(@Nullable JsonNode id, @Nullable String runId, Refusal why) {
        writer.sendError(id, runId, why);
        if (pass.isAnonymous() && ++anonymousErrors == MAX_ANONYMOUS_ERRORS) {
            dismiss();
        }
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
            refuse(id, null, refusal);
        }
        regulate();
    }

    private void enqueue(SocketMessage message) {
        String named = message.request() != null ? message.request().runId() : message.runId();
        String runId = named != null && Field.isIdentifier(named) ? named : null;
        opsUnderWay++;
        Future<?> auth = lastAuth;
        Future<?> op = lastOps.getOrDefault(runId, Future.succeededFuture())
                .transform(_ -> auth.transform(_ -> perform(message)));
        if (message.op() == SocketMessage.Op.AUTH) {
            lastAuth = op;
        }
        if (runId != null) {
            lastOps.put(runId, op);
        }
        op.onComplete(done -> {
            opsUnderWay--;
            lastOps.remove(runId, op);
            if (done.failed()) {
                refuse(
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
            return pass.authenticate(message.token()).compose(_ -> ok(message));
        }
        Caller caller = pass.admitOp();
        String tenant = caller.tenant();
        if (message.op() == SocketMessage.Op.ATTACH) {
            caller.checkMayRead(
                    runOf(tenant, message).runId(),
                    message.view() == SocketMessage.View.EVENTS ? Scope.EVENTS : Scope.JOURNAL);
        } else if (message.op() != SocketMessage.Op.DETACH) {
            caller.checkIsTenant();
        }
        return switch (message.op()) {
            case AUTH -> ok(message);
            case SUBMIT -> submit(caller, message);
            case ATTACH -> attach(caller, runOf(tenant, message), message);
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

    private Future<?> submit(Caller caller, SocketMessage message) {
        checkRoomToAttach();
        // Refused now if there is no place, rather than once the run has started.
        pass.takeAttachment().run();
        return desk.submit(caller.tenant(), Field.present("request", message.request()))
                .compose(submitted -> {
                    writer.send(SocketWriter.frame("run", message.id())
                            .putPOJO("run", submitted.state().run()));
                    return attach(caller, submitted.state().key(), message);
                });
    }

    /** Attaching again to a run moves its one cursor. */
    private Future<?> attach(Caller caller, RunKey run, SocketMessage message) {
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
            if (!over) {
                Runnable leave = pass.takeAttachment();
                var outlet = new SocketOutlet(
                        writer, message.id(), run.runId(), caller.scopes().contains(Scope.RUN), () -> {
                            attachments.remove(run.runId());
                            leave.run();
                        });
                attachments.put(run.runId(), new Held(viewers.open(range, feed, outlet)::close, leave));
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
        Optional.ofNullable(attachments.remove(runId)).ifPresent(Held::close);
    }

    private Future<?> watch(String owner, SocketMessage message) {
        Optional.ofNullable(watches.remove(message.labels())).ifPresent(Held::close);
        if (watches.size() >= MAX_WATCHES) {
            throw new Refusal(
                    ErrorCode.TOO_LARGE, "A socket has at most %d watches. Open another.".formatted(MAX_WATCHES));
        }
        if (!over) {
            Runnable leave = pass.takeAttachment();
            var watch = new SocketWatch(board, writer, message.id(), owner, message.labels());
            watches.put(message.labels(), new Held(watch::close, leave));
        }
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
