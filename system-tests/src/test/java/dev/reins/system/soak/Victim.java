package dev.reins.system.soak;

import dev.reins.system.fixture.Reins;
import java.io.IOException;

/** A server process that faults strike, and that is started again as a service manager would. */
interface Victim extends AutoCloseable {
    String name();

    /** The one that was started last. */
    Process process();

    /** Starts it without waiting. */
    void launch() throws IOException;

    boolean isReady() throws IOException;

    @Override
    void close() throws IOException;

    /** One of Reins's roles. */
    record Role(String name, Reins reins) implements Victim {
        @Override
        public Process process() {
            return reins.process();
        }

        @Override
        public void launch() throws IOException {
            reins.launch();
        }

        @Override
        public boolean isReady() throws IOException {
            return reins.isReady();
        }

        @Override
        public void close() {
            reins.close();
        }
    }
}
