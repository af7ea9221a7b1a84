package dev.reins.sandboxes.daytona;

import java.io.IOException;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Which Daytona to speak to, and as whom.
 *
 * @param organization its id. An API key belongs to one organisation, and works without it
 */
public record DaytonaAccount(URI apiUrl, Key key, @Nullable String organization) {
    public static final String CLOUD = "https://app.daytona.io/api";

    public DaytonaAccount {
        apiUrl = URI.create(apiUrl.toString().replaceAll("/+$", ""));
    }

    /** Read for each call, so that a changed key takes effect. */
    @FunctionalInterface
    public interface Key {
        String read() throws IOException;
    }
}
