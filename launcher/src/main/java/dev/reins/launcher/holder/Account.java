package dev.reins.launcher.holder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.launcher.meter.Charge;
import dev.reins.launcher.meter.Reading;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run's calls inside a holder: decides which may go ahead, and keeps the meter. For the event loop alone. */
final class Account {
    private static final Logger LOG = LoggerFactory.getLogger(Account.class);
    static final int MAX_OPEN_CALLS = 32;
    static final int MAX_WAITING_CALLS = 64;

    interface Caller {
        void proceed();

        /** Ends the call, which then {@linkplain #leave leaves}. */
        void fail(int status, String message);

        Charge charge();
    }

    private final Pass pass;
    private final Grant grant;
    private final Set<Caller> open = new HashSet<>();
    private final Deque<Caller> waiting = new ArrayDeque<>();
    private Reading closed;
    private Reading recorded;

    /** @param last as an earlier process left the meter. The calls that it had under way died with it */
    Account(Pass pass, Grant grant, Reading last) {
        this.pass = pass;
        this.grant = grant;
        closed = last.settled();
        recorded = last;
    }

    boolean opensTo(String token) {
        return MessageDigest.isEqual(token.getBytes(UTF_8), grant.token().getBytes(UTF_8)) && pass.isValid();
    }

    boolean isCapped() {
        return grant.budget().isCapped();
    }

    void enter(Caller call) {
        if (waiting.size() == MAX_WAITING_CALLS) {
            call.fail(429, "This run has too many model calls under way.");
        } else {
            waiting.add(call);
            advance();
        }
    }

    void leave(Caller call) {
        if (open.remove(call)) {
            closed = closed.withOpen(call.charge()).settled();
            advance();
        } else {
            waiting.remove(call);
        }
    }

    /** Records the meter, and lets calls go on. One waits while those under way may use up the budget. */
    void advance() {
        while (!waiting.isEmpty()) {
            Reading now = reading();
            Optional<String> exhausted = grant.budget().exhaustedBy(now.spent());
            if (exhausted.isPresent()) {
                closed = closed.withRefusal();
                record();
                waiting.remove().fail(402, exhausted.get());
            } else if (open.size() < MAX_OPEN_CALLS
                    && grant.budget().exhaustedBy(now.settled().spent()).isEmpty()) {
                Caller call = waiting.remove();
                open.add(call);
                call.proceed();
            } else {
                break;
            }
        }
        record();
    }

    /** Ends its calls if its pass is no longer valid, and tells whether it did. */
    boolean closeIfRevoked() {
        if (pass.isValid()) {
            return false;
        }
        Stream.concat(waiting.stream(), open.stream()).toList().forEach(call -> call.fail(401, Relay.NO_PASS));
        return true;
    }

    private Reading reading() {
        Reading reading = closed;
        for (Caller call : open) {
            reading = reading.withOpen(call.charge());
        }
        return reading;
    }

    private void record() {
        Reading reading = reading();
        try {
            if (!reading.equals(recorded)) {
                pass.record(reading);
                recorded = reading;
            }
        } catch (NoSuchFileException _) {
            // The run is over.
        } catch (IOException e) {
            LOG.warn("A meter was not stored, though its cap holds: {}", e.toString());
        }
    }
}
