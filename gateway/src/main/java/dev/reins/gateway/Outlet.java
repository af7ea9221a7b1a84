package dev.reins.gateway;

import dev.reins.schemas.Refusal;
import dev.reins.schemas.Run;
import java.util.List;

/** Where a viewer's bytes go. Used on the event loop. */
interface Outlet {

    /** Whether to stop writing. If so, {@code resume} is called once there is room. */
    boolean isFull(Runnable resume);

    /** Sends consecutive batches, none of them empty, as one piece. */
    void write(List<byte[]> batches);

    /**
     * Sends consecutive events as one piece.
     *
     * @param seq the last entry whose events have then all been sent
     */
    void writeEvents(List<EventFeed.Encoded> events, long seq);

    /** All that was asked for has been written. */
    void end(Run run);

    /** The stream is cut short. */
    void fail(Refusal why);
}
