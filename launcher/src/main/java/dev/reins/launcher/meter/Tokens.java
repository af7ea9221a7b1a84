package dev.reins.launcher.meter;

/**
 * What model calls took.
 *
 * @param input all of it, with the next two
 * @param output with reasoning
 */
public record Tokens(long input, long cached, long cacheWrite, long output) {
    public static final Tokens NONE = new Tokens(0, 0, 0, 0);

    public Tokens plus(Tokens more) {
        return new Tokens(input + more.input, cached + more.cached, cacheWrite + more.cacheWrite, output + more.output);
    }

    public long total() {
        return input + output;
    }
}
