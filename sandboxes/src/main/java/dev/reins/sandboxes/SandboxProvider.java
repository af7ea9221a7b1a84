package dev.reins.sandboxes;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes and finds sandboxes of one kind. Calls block, each within a deadline of its own, and are meant for virtual
 * threads. Every call may be repeated, by this process or by one that takes over from it.
 */
public interface SandboxProvider extends AutoCloseable {
    /** The request's {@code sandbox.provider}. */
    String name();

    /** Whether a sandbox confines what runs in it. */
    boolean isolates();

    Abilities abilities();

    /**
     * Equal for launchers that reach the same sandboxes from any host. Empty if only a launcher on the same host can.
     */
    Optional<String> site();

    /**
     * Empty if sandboxes of this kind never reach the launcher's host, so that their agents need the model's key.
     *
     * @throws SandboxRefusal if they do not as things stand: as unsupported, if only another configuration would help
     */
    Optional<HostRoute> hostRoute() throws IOException;

    /** Empty unless the provider itself may keep a sandbox from some hosts. */
    default Optional<EgressFilter> egressFilter() {
        return Optional.empty();
    }

    Optional<Snapshots> snapshots();

    Optional<Volumes> volumes();

    /** Empty where sandboxes begin from no image or snapshot, and so are never replaced. */
    default Optional<Upkeep> upkeep() {
        return Optional.empty();
    }

    /** Tries the provider out. Empty if it works here; otherwise the cause and the remedy. */
    Optional<String> probe();

    /**
     * Where the sandbox of this name would be. It makes nothing, so that the place can be recorded first.
     *
     * @param name of letters, digits, dots, dashes and underscores
     */
    String placeFor(String name);

    /**
     * Makes the sandbox, or returns the one that is there. From then on, no holder of a lower token can change it.
     *
     * @throws IOException also if it has been given to a higher token
     */
    Sandbox create(String place, FencingToken token, SandboxSpec spec) throws IOException;

    default Sandbox create(String place, FencingToken token) throws IOException {
        return create(place, token, SandboxSpec.DEFAULT);
    }

    /** The sandbox, taken as by {@link #create}, unless it was never made or is gone. */
    Optional<Sandbox> find(String place, FencingToken token) throws IOException;

    /** Whether it has a sandbox there, running or not. The place may be any provider's. */
    boolean has(String place) throws IOException;

    /**
     * A way into the sandbox, unless it is gone or not running. A visitor does not keep it running.
     *
     * @param wake whether to start one that has stopped for want of use
     */
    Optional<Visitor> visit(String place, boolean wake) throws IOException;

    /**
     * Where the {@link NetworkControl} works by sandbox: holds all its jobs to these, or with null lifts an earlier list.
     *
     * @throws SandboxRefusal unless the provider confirms it
     */
    default void setFirewall(String place, @Nullable List<Destination> allowed) throws IOException {}

    /**
     * Says that this token's holder no longer uses what it made or found, so that a provider which is paid by the hour
     * may let it stop. A later {@link #find} brings it back with its files. It returns at once, whatever the place.
     */
    default void release(String place, FencingToken token) {}

    /** The places of the sandboxes whose names start so, by name: those half made or half removed too. */
    Map<String, String> list(String namePrefix) throws IOException;

    /**
     * Ends every process of the sandbox and removes whatever there is of it. It takes no token, so a place that has been
     * condemned must never be used again.
     */
    void destroy(String place) throws IOException;

    /** Lets go of this process's resources. Sandboxes and their jobs carry on. */
    @Override
    void close();
}
