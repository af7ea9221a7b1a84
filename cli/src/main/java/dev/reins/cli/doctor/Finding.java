package dev.reins.cli.doctor;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What one check found. Unless all is well, the message ends with the remedy. */
record Finding(Level level, String message) {
    enum Level {
        OK,
        /** Some runs would fail, or all will soon. */
        WARNING,
        /** It would stop runs, whatever their harness. */
        PROBLEM;

        @JsonValue
        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Finding ok(String message) {
        return new Finding(Level.OK, message);
    }

    static Finding warning(String message) {
        return new Finding(Level.WARNING, message);
    }

    static Finding problem(String message) {
        return new Finding(Level.PROBLEM, message);
    }
}
