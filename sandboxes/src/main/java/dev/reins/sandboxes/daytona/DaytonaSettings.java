package dev.reins.sandboxes.daytona;

import java.time.Duration;

/**
 * @param snapshot what a sandbox starts from unless its spec names another
 * @param volume the one volume that holds every store
 * @param autoStopMinutes how long a sandbox runs on once no launcher holds it
 * @param keepAlive how often Daytona is told that a held sandbox is in use
 * @param patience how long an outage is sat out
 */
public record DaytonaSettings(
        String snapshot, String volume, int autoStopMinutes, Duration keepAlive, Duration patience) {
    /** Daytona counts activity about once in 45 seconds, so a quicker keep-alive would gain nothing. */
    public static final DaytonaSettings DEFAULT =
            new DaytonaSettings("daytona-medium", "reins", 30, Duration.ofMinutes(1), Duration.ofMinutes(5));
}
