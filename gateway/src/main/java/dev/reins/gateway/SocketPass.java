package dev.reins.gateway;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Who is on a socket, for how long, and the place that the socket takes. Lives on the event loop. */
final class SocketPass implements AutoCloseable {
    private static final Duration AUTH_PATIENCE = Duration.ofSeconds(10);

    private final Access access;
    private final Vertx vertx;
    private final String address;
    private @Nullable Caller caller;
    private Runnable leave;
    private Runnable forgetDeadline = () -> {};
    private Runnable whenOver = () -> {};
    private boolean closed;

    /** Refuses if there is no place for the socket. */
    SocketPass(Access access, RoutingContext request) {
        this.access = access;
        vertx = request.vertx();
        address = Access.address(request);
        caller = Access.caller(request).orElse(null);
        leave = access.quotas().takeSocket(caller);
    }

    /** @param action called when the token expires, or if none comes in time */
    void start(Runnable action) {
        whenOver = action;
        if (caller != null) {
            forgetDeadline = caller.onExpiry(vertx, action);
        } else {
            long timer = vertx.setTimer(AUTH_PATIENCE.toMillis(), _ -> action.run());
            forgetDeadline = () -> vertx.cancelTimer(timer);
        }
    }

    boolean isAnonymous() {
        return caller == null;
    }

    /** A later token renews the first. It cannot change whose socket this is, as its attachments would stay. */
    Future<?> authenticate(@Nullable String token) {
        return access.authenticator()
                .identify(requireNonNullElse(token, ""), false, address)
                .map(next -> {
                    access.quotas().countRequest(next);
                    if (caller != null && !caller.hasSameRightsAs(next)) {
                        throw new Refusal(
                                ErrorCode.FORBIDDEN,
                                "This socket has a token with other rights. Open another for this one.");
                    } else if (!closed) {
                        admit(next);
                    }
                    return next;
                });
    }

    private void admit(Caller next) {
        if (caller == null) {
            Runnable own = access.quotas().takeSocket(next);
            leave.run();
            leave = own;
        }
        caller = next;
        forgetDeadline.run();
        forgetDeadline = next.onExpiry(vertx, whenOver);
    }

    /** Counts an op, and says whose it is. */
    Caller admitOp() {
        if (caller == null) {
            throw new Refusal(
                    ErrorCode.UNAUTHORIZED,
                    "Send {\"op\":\"auth\",\"token\":TOKEN} first, with your tenant's token or the one from server.json.");
        } else if (caller.expiresAt() <= System.currentTimeMillis()) {
            throw Caller.expired();
        }
        access.quotas().countRequest(caller);
        return caller;
    }

    /** Returns how to leave the place. */
    Runnable takeAttachment() {
        return access.quotas().takeAttachment(requireNonNull(caller));
    }

    @Override
    public void close() {
        closed = true;
        forgetDeadline.run();
        leave.run();
    }
}
