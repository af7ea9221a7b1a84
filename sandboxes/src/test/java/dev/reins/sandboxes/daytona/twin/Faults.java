package dev.reins.sandboxes.daytona.twin;

import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What is to go wrong. For instance: {@code faults.on("POST /sandbox").times(2).loseReply()}. */
public final class Faults {
    private final List<Rule> rules = new CopyOnWriteArrayList<>();
    private final Set<String> stuck = ConcurrentHashMap.newKeySet();
    final Queue<String> startFailures = new ConcurrentLinkedQueue<>();
    final Queue<String> snapshotFailures = new ConcurrentLinkedQueue<>();
    final Queue<Consumer<JsonObject>> snapshotChanges = new ConcurrentLinkedQueue<>();
    volatile boolean rangeIgnored;
    volatile boolean logsCloseEarly;

    Faults() {}

    /** Begins a rule for the next request whose whole {@link Call#line} matches a regular expression. */
    public Rule on(String pattern) {
        return new Rule(Pattern.compile(pattern));
    }

    /** Any sandbox, snapshot or volume that reaches this passing state, such as `starting`, stays in it. */
    public void stick(String state) {
        stuck.add(state);
    }

    public void unstick(String state) {
        stuck.remove(state);
    }

    /** The next sandbox to be created or started ends in `error`, and keeps its name. */
    public void failNextStart(String errorReason) {
        startFailures.add(errorReason);
    }

    /** The next snapshot of an image ends in `error`. One of a sandbox never appears, and nothing says why. */
    public void failNextSnapshot(String errorReason) {
        snapshotFailures.add(errorReason);
    }

    /** The next snapshot of an image is recorded otherwise than it was asked for. */
    public void changeNextSnapshot(Consumer<JsonObject> change) {
        snapshotChanges.add(change);
    }

    public void timeOutNextSnapshot() {
        failNextSnapshot("Job " + UUID.randomUUID() + " timed out after 30000ms");
    }

    /** Downloads answer 200 with the whole file. */
    public void ignoreRange() {
        rangeIgnored = true;
    }

    /** A followed log sends half of what there is, and closes as if the command had ended. */
    public void closeLogsEarly() {
        logsCloseEarly = true;
    }

    public void clear() {
        rules.clear();
        stuck.clear();
        startFailures.clear();
        snapshotFailures.clear();
        snapshotChanges.clear();
        rangeIgnored = false;
        logsCloseEarly = false;
    }

    boolean isStuck(String state) {
        return stuck.contains(state);
    }

    /** Applies the first rule that matches, and says whether the request is still to be served. */
    boolean admit(Call call, Exchange exchange) {
        for (Rule rule : rules) {
            if (rule.claims(call)) {
                return rule.effect.test(exchange);
            }
        }
        return true;
    }

    /** It is in force once it has been given its effect. */
    public final class Rule {
        private final Pattern pattern;
        private String text = "";
        private int skipped;
        private int times = 1;
        private int hits;
        private Predicate<Exchange> effect;

        private Rule(Pattern pattern) {
            this.pattern = pattern;
        }

        /** Only requests with this text in their body, query or sandbox id. */
        public Rule containing(String wanted) {
            text = wanted;
            return this;
        }

        /** Lets so many matching requests pass first. */
        public Rule after(int requests) {
            skipped = requests;
            return this;
        }

        public Rule times(int requests) {
            times = requests;
            return this;
        }

        public Rule always() {
            return times(Integer.MAX_VALUE);
        }

        /** An error in the shape of the request's plane. The request has no effect. */
        public Rule answer(int status, String message) {
            return instead(exchange -> exchange.refuse(new Refusal(status, message)));
        }

        /** A status with an empty body. The request has no effect. */
        public Rule answer(int status) {
            return instead(exchange -> exchange.empty(status));
        }

        /** A success with this body. The request has no effect. */
        public Rule reply(JsonObject body) {
            return instead(exchange -> exchange.ok(body));
        }

        /** The refusal of a start that users of the service have reported. */
        public Rule recoverHost() {
            return answer(503, "Sandbox start is temporarily unavailable while the sandbox's host recovers");
        }

        /** 429, whose headers all end in the name of the request's bucket. */
        public Rule rateLimit(int retryAfterSeconds) {
            return instead(exchange -> exchange.throttle(retryAfterSeconds));
        }

        /** Closes the connection. The request has no effect. */
        public Rule drop() {
            return instead(Exchange::disconnect);
        }

        /** Never answers. The request has no effect. */
        public Rule hang() {
            return instead(_ -> {});
        }

        /** The request has its effect, and then the connection closes with no reply. */
        public Rule loseReply() {
            return besides(exchange -> exchange.replaceReply(exchange::disconnect));
        }

        /** The request has its effect, and then the reply is this status with an empty body. */
        public Rule loseReply(int status) {
            return besides(exchange -> exchange.replaceReply(() -> exchange.empty(status)));
        }

        /** The connection closes after so many bytes of a download. */
        public Rule cutAfter(long bytes) {
            return besides(exchange -> exchange.cutAfter(bytes));
        }

        /** How many requests it has struck. */
        public synchronized int hits() {
            return hits;
        }

        public void remove() {
            rules.remove(this);
        }

        private Rule instead(Consumer<Exchange> action) {
            return arm(action, false);
        }

        private Rule besides(Consumer<Exchange> action) {
            return arm(action, true);
        }

        private Rule arm(Consumer<Exchange> action, boolean served) {
            effect = exchange -> {
                action.accept(exchange);
                return served;
            };
            rules.add(this);
            return this;
        }

        private synchronized boolean claims(Call call) {
            if (hits >= times
                    || !pattern.matcher(call.line()).matches()
                    || Stream.of(call.body(), call.query(), call.sandboxId()).noneMatch(part -> part.contains(text))) {
                return false;
            }
            if (skipped > 0) {
                skipped--;
                return false;
            }
            hits++;
            return true;
        }
    }
}
