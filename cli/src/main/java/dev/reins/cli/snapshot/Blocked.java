package dev.reins.cli.snapshot;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;

/** The checks that stop a release, each on a line. */
final class Blocked {
    private Blocked() {}

    static void unlessEmpty(List<String> faults, String headline) throws IOException {
        if (!faults.isEmpty()) {
            throw new IOException(
                    headline + faults.stream().map(fault -> "\n  - " + fault).collect(Collectors.joining()));
        }
    }
}
