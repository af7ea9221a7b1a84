package dev.reins.launcher.meter;

/**
 * A run's meter.
 *
 * @param pending estimates for the calls that are under way
 * @param estimated whether {@code spent} holds an estimate, for a call that ended with no count
 * @param refused whether a call was turned away at the run's cap
 */
public record Reading(Tokens spent, Tokens pending, boolean estimated, boolean refused) {
    public static final Reading ZERO = new Reading(Tokens.NONE, Tokens.NONE, false, false);

    public Reading withOpen(Charge call) {
        return call.exact()
                ? new Reading(spent.plus(call.tokens()), pending, estimated, refused)
                : new Reading(spent, pending.plus(call.tokens()), estimated, refused);
    }

    /** Once no call that was under way will be counted any better. */
    public Reading settled() {
        return new Reading(spent.plus(pending), Tokens.NONE, estimated || pending.total() > 0, refused);
    }

    public Reading withRefusal() {
        return new Reading(spent, pending, estimated, true);
    }
}
