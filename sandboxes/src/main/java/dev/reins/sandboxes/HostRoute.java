package dev.reins.sandboxes;

/**
 * How a sandbox reaches a server on the launcher's host.
 *
 * @param listenOn the address that the server must bind
 * @param reachedAs the host in the URL that a job is given
 */
public record HostRoute(String listenOn, String reachedAs) {
    public static final HostRoute LOOPBACK = new HostRoute("127.0.0.1", "127.0.0.1");
}
