package dev.reins.sandboxes.local;

import dev.reins.sandboxes.JobSpec;
import dev.reins.sandboxes.NetworkControl;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** The {@code host} provider: jobs run as this process's user, with no isolation. */
public final class HostProvider extends DirectoryProvider {
    /** @param root where new sandboxes go */
    public HostProvider(Path root) {
        super("host", root, new Unconfined());
    }

    private static final class Unconfined implements Confinement {
        @Override
        public boolean isolates() {
            return false;
        }

        @Override
        public Optional<NetworkControl> networkControl() {
            return Optional.empty();
        }

        @Override
        public OptionalInt owner() {
            return OptionalInt.empty();
        }

        @Override
        public void furnish(Layout layout) {}

        @Override
        public View view(Layout layout) {
            return new View(
                    layout.workspace().toString(),
                    layout.home().toString(),
                    layout.tmp().toString(),
                    System.getProperty("user.name"),
                    Programs.PATH);
        }

        @Override
        public String toolPath(Path tool) {
            return tool.toAbsolutePath().toString();
        }

        @Override
        public String deskPath(Desk desk) {
            return desk.directory().toString();
        }

        @Override
        public List<String> wrapper(Layout layout, SpoolFiles files, JobSpec spec) {
            return List.of("setsid");
        }

        @Override
        public List<String> onlooker(Layout layout) {
            return List.of();
        }

        @Override
        public String remedy(String failure) {
            return Remedies.GENERAL;
        }
    }
}
