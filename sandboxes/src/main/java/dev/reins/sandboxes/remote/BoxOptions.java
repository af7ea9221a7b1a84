package dev.reins.sandboxes.remote;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a provider knows about a {@link Box} that cannot be seen from inside. A kill for memory is not among it: the
 * box's own control group tells of that.
 *
 * @param imageUser the image's USER, as Docker spells it, where scripts run as root instead. Null where they run as it
 * @param volume where the sandbox's store is mounted, if it has one
 * @param tools how a tool gets into the box. It is only asked for one that a job's start finds missing
 * @param sealed whether a job that is kept from sudo has no other way to root, such as a daemon in the box that runs
 *     commands for anyone. Only then can its workspace be read-only
 */
public record BoxOptions(
        @Nullable String imageUser, @Nullable String volume, ToolSupply tools, boolean sealed, GuardTrust guardTrust) {
    public static final BoxOptions DEFAULT = new BoxOptions(null, null, Tools::install, false, GuardTrust.NONE);

    public BoxOptions withImageUser(@Nullable String user) {
        return new BoxOptions(user, volume, tools, sealed, guardTrust);
    }

    public BoxOptions withVolume(@Nullable String mountPath) {
        return new BoxOptions(imageUser, mountPath, tools, sealed, guardTrust);
    }

    public BoxOptions withTools(ToolSupply supply) {
        return new BoxOptions(imageUser, volume, supply, sealed, guardTrust);
    }

    public BoxOptions asSealed() {
        return new BoxOptions(imageUser, volume, tools, true, guardTrust);
    }

    public BoxOptions withGuardTrust(GuardTrust trust) {
        return new BoxOptions(imageUser, volume, tools, sealed, trust);
    }

    @FunctionalInterface
    public interface ToolSupply {
        /**
         * Makes the tool appear whole in the box, as by {@link Tools#install}.
         *
         * @param directory {@link Tools#DIRECTORY} wherever there is root. A provider may mount a shared one there, and fill it through another box
         */
        void supply(Box box, Path tool, String directory) throws IOException;
    }
}
