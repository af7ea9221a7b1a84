package dev.reins.launcher.run;

/** Tells an owner whether it may act on what it has journaled. */
@FunctionalInterface
public interface Fence {
    /**
     * Whether the epoch was still the run's latest at some moment after this call began. A higher claim is written only
     * after its assignment is committed, so if this holds, none precedes the entries that Kafka has acknowledged, and
     * every reader accepts them.
     */
    boolean stillOwner();
}
