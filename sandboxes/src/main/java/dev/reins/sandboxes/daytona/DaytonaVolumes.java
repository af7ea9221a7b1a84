package dev.reins.sandboxes.daytona;

import dev.reins.sandboxes.Volumes;
import dev.reins.sandboxes.remote.Box;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Stores as directories of one volume, since an organisation may only have a hundred volumes. Daytona has no call that
 * looks into a volume, so a short-lived sandbox, the janitor, does the listing and deleting. That is billed, so
 * callers should list seldom.
 */
record DaytonaVolumes(DaytonaClient client, Lifecycle lifecycle, DaytonaSettings settings) implements Volumes {
    static final String MOUNT_PATH = "/mnt/reins";

    private static final String STORES = "stores";

    private static final Duration PATIENCE = Duration.ofMinutes(2);
    /** A janitor whose launcher died stops after this, and is then deleted. */
    private static final int JANITOR_IDLE_MINUTES = 5;

    /** Makes the volume if it is missing. The sandbox sees its own store and no other. */
    SandboxInfo.Mount mount(String store) throws IOException {
        String name = checked(store);
        return mountOf(readyVolume(), name);
    }

    static SandboxInfo.Mount mountOf(String volumeId, String store) {
        return new SandboxInfo.Mount(volumeId, MOUNT_PATH, STORES + "/" + store);
    }

    @Override
    public List<String> list(String namePrefix) throws IOException {
        return asJanitor("ls -1 " + MOUNT_PATH)
                .lines()
                .filter(name -> isName(name) && name.startsWith(namePrefix))
                .toList();
    }

    @Override
    public void delete(String name) throws IOException {
        asJanitor("rm -rf %s/%s".formatted(MOUNT_PATH, checked(name)));
    }

    /** What the script printed. With no volume there is nothing to do, and no sandbox is made. */
    private String asJanitor(String script) throws IOException {
        if (client.volume(settings.volume()).isEmpty()) {
            return "";
        }
        var wanted = new DaytonaClient.NewSandbox(
                "reins-janitor-" + UUID.randomUUID(),
                settings.snapshot(),
                Labels.JANITOR,
                List.of(new SandboxInfo.Mount(readyVolume(), MOUNT_PATH, STORES)),
                JANITOR_IDLE_MINUTES,
                true,
                Firewall.OPEN);
        try {
            SandboxInfo janitor = lifecycle.create(wanted, Labels.JANITOR);
            Box.Reply reply = new DaytonaBox(client, janitor).run(script, PATIENCE);
            if (reply.status() != 0) {
                throw new IOException("`%s` failed on the volume %s: %s"
                        .formatted(script, settings.volume(), reply.output().strip()));
            }
            return reply.output();
        } finally {
            client.deleteSandbox(wanted.name());
        }
    }

    private String readyVolume() throws IOException {
        String name = settings.volume();
        return Wait.until(PATIENCE, "make the volume %s ready".formatted(name), () -> {
            DaytonaClient.VolumeInfo volume = client.volume(name).orElse(null);
            if (volume == null) {
                createVolume(name);
                return Optional.empty();
            } else if (volume.state().equals("error")) {
                throw Refusals.unavailable(
                        "The Daytona volume %s has failed (%s). Name another in providers.daytona.volume."
                                .formatted(name, volume.errorReason()));
            }
            return volume.state().equals("ready") ? Optional.of(volume.id()) : Optional.empty();
        });
    }

    private void createVolume(String name) throws IOException {
        try {
            client.createVolume(name);
        } catch (DaytonaException e) {
            if (client.volume(name).isEmpty()) {
                throw e;
            }
        }
    }

    private static boolean isName(String text) {
        return text.matches("\\w[\\w.-]*") && !text.contains("..");
    }

    private static String checked(String name) {
        if (!isName(name)) {
            throw new IllegalArgumentException(
                    "'%s' cannot name a store. Use letters, digits, dots, dashes and underscores.".formatted(name));
        }
        return name;
    }
}
