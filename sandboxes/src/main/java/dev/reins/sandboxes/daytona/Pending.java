package dev.reins.sandboxes.daytona;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A call that is under way on a thread of its own. Closing it, from any thread, gives the call up. */
final class Pending<T> implements AutoCloseable {
    private final FutureTask<T> task;

    Pending(Wait.Attempt<T> call) {
        task = new FutureTask<>(call::make);
        Thread.startVirtualThread(task);
    }

    boolean isDone() {
        return task.isDone();
    }

    /** Waits for as long as the call's own deadline lets it run. */
    T get() throws IOException {
        try {
            return task.get();
        } catch (InterruptedException e) {
            throw Wait.interrupted();
        } catch (CancellationException e) {
            throw new InterruptedIOException("The call to Daytona was given up");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        }
    }

    @Override
    public void close() {
        task.cancel(true);
    }
}
