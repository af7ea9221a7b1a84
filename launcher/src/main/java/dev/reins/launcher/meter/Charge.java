package dev.reins.launcher.meter;

/**
 * What one model call has taken so far.
 *
 * @param exact whether the model has given its final count. If not, this is an estimate
 */
public record Charge(Tokens tokens, boolean exact) {
    public static final Charge FREE = new Charge(Tokens.NONE, true);
}
