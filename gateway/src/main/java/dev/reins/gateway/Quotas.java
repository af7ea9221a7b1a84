package dev.reins.gateway;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Counts what each tenant, and strangers, use of this gateway. Used on the event loop; a place may be left anywhere. */
final class Quotas {
    private static final double BURST_SECONDS = 10;
    private static final int MAX_ADDRESSES = 10_000;

    private final GatewaySettings.Limits limits;
    private final Map<Party, Share> shares = new HashMap<>();
    private final SequencedMap<String, TokenBucket> failures = new LinkedHashMap<>();
    private final Places anonymousSockets;

    /** Run tokens are counted apart, so that a page's visitors cannot crowd out the tenant that invited them. */
    private record Party(String tenant, boolean runTokens) {}

    private record Share(int perSecond, TokenBucket requests, Places sockets, Places attachments) {}

    private record Places(Semaphore free, String whenFull) {
        Places(int count, String whenFull) {
            this(new Semaphore(count), whenFull.formatted(count));
        }

        Runnable take() {
            if (!free.tryAcquire()) {
                throw new Refusal(ErrorCode.RATE_LIMITED, whenFull);
            }
            var left = new AtomicBoolean();
            return () -> free.release(left.getAndSet(true) ? 0 : 1);
        }
    }

    Quotas(GatewaySettings.Limits limits) {
        this.limits = limits;
        anonymousSockets = new Places(
                limits.maxAnonymousSockets(),
                "%d sockets have yet to send a token. Try again shortly, or send yours in the Authorization header.");
    }

    void countRequest(Caller caller) {
        Share share = shareOf(caller);
        if (!share.requests().tryTake()) {
            throw new Refusal(
                    ErrorCode.RATE_LIMITED,
                    "Tenant %s is over its requestsPerSecond of %d. Try again in a second."
                            .formatted(caller.tenant(), share.perSecond()));
        }
    }

    /** Returns how to leave the place, which may be done more than once. */
    Runnable takeSocket(@Nullable Caller caller) {
        return (caller == null ? anonymousSockets : shareOf(caller).sockets()).take();
    }

    /** As {@link #takeSocket}. */
    Runnable takeAttachment(Caller caller) {
        return shareOf(caller).attachments().take();
    }

    /** Counts a bad token, and gives what its sender is to be told. */
    Refusal countFailure(String address, Refusal why) {
        TokenBucket bucket = failures.computeIfAbsent(address, _ -> bucket(limits.failedAuthPerSecond()));
        if (failures.size() > MAX_ADDRESSES) {
            failures.pollFirstEntry();
        }
        return bucket.tryTake()
                ? why
                : new Refusal(ErrorCode.RATE_LIMITED, "Too many bad tokens have come from this address. Check yours.");
    }

    private Share shareOf(Caller caller) {
        return shares.computeIfAbsent(new Party(caller.tenant(), caller.hasRunToken()), party -> {
            var own = limits.tenants().getOrDefault(party.tenant(), GatewaySettings.TenantLimits.DEFAULT);
            return new Share(
                    own.requestsPerSecond(),
                    bucket(own.requestsPerSecond()),
                    new Places(own.maxSockets(), "The tenant is at its maxSockets of %d. Close one first."),
                    new Places(
                            own.maxAttachments(),
                            "The tenant is at its maxAttachments of %d. End a stream, an attachment or a watch first."));
        });
    }

    private static TokenBucket bucket(int perSecond) {
        return new TokenBucket(perSecond, perSecond * BURST_SECONDS, System::nanoTime);
    }
}
