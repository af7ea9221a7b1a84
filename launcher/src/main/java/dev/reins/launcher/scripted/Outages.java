package dev.reins.launcher.scripted;

import java.util.LinkedHashMap;
import java.util.SequencedMap;

/** Counts the failures of requests that are scripted to fail only for a while. */
final class Outages {
    private static final int MAX_REMEMBERED = 4096;

    private final SequencedMap<String, Integer> failures = new LinkedHashMap<>();

    /** Whether this attempt fails. Once one has passed, the same request starts afresh. */
    synchronized boolean strikes(String request, int times) {
        int count = failures.merge(request, 1, Integer::sum);
        if (count > times) {
            failures.remove(request);
        } else if (failures.size() > MAX_REMEMBERED) {
            failures.pollFirstEntry();
        }
        return count <= times;
    }
}
