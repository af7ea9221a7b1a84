package dev.reins.sandboxes.daytona.twin;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How the organisation and the service are set up. A change holds for what starts after it. */
public final class Settings {
    volatile boolean zsh = true;
    volatile Optional<List<Integer>> tierOnePorts = Optional.empty();
    volatile int pageSize = 2;
    volatile int cpuQuota = Integer.MAX_VALUE;
    volatile Duration listLag = Duration.ofMillis(300);
    volatile int duplicateVolumeStatus = 400;

    Settings() {}

    /** By default commands go to zsh if the image lists it, as the stock image does. Otherwise they go to bash. */
    public Settings zsh(boolean used) {
        zsh = used;
        return this;
    }

    /** The lowest billing tier: whatever they ask for, sandboxes reach only these ports of this host's loopback. */
    public Settings tierOne(Integer... reachablePorts) {
        tierOnePorts = Optional.of(List.of(reachablePorts));
        return this;
    }

    /** The most items on a page of sandboxes or snapshots, whatever limit is asked for. */
    public Settings pageSize(int items) {
        pageSize = items;
        return this;
    }

    public Settings cpuQuota(int cpus) {
        cpuQuota = cpus;
        return this;
    }

    /** How old the list's view is. A deleted sandbox is absent this long, back for as long, and then gone. */
    public Settings listLag(Duration lag) {
        listLag = lag;
        return this;
    }

    /** The server's source says 400, and a client in use expects 409. */
    public Settings duplicateVolumeStatus(int status) {
        duplicateVolumeStatus = status;
        return this;
    }
}
