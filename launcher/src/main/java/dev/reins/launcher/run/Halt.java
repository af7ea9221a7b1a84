package dev.reins.launcher.run;

import dev.reins.schemas.RunError;
import org.jspecify.annotations.Nullable;

/** Ends a run before its steps are through. With no error, it was cancelled. */
final class Halt extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient @Nullable RunError error;

    Halt(@Nullable RunError error) {
        super(null, null, false, false);
        this.error = error;
    }

    @Nullable
    RunError error() {
        return error;
    }
}
