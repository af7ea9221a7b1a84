package dev.reins.sandboxes.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Turns a failed trial of a provider into advice. */
final class Remedies {
    static final String GENERAL =
            "It needs Linux with coreutils, util-linux and grep on PATH, and a writable data directory with free space.";

    private static final Pattern NOT_INSTALLED = Pattern.compile("bwrap: (command )?not found");
    private static final Pattern REFUSED = Pattern.compile(
            "(?m)^(bwrap|unshare|setpriv): .*(namespace|[ug]id.map|setgroups|unshare failed|not permitted|make / slave)");

    private Remedies() {}

    /** @param sysctl the value of a kernel setting, or an empty string */
    static String forBubblewrap(String failure, UnaryOperator<String> sysctl) {
        if (NOT_INSTALLED.matcher(failure).find()) {
            return "Install bubblewrap: `apt install bubblewrap` or `dnf install bubblewrap`.";
        }
        if (!REFUSED.matcher(failure).find()) {
            return "Check the mounts in its configuration. " + GENERAL;
        }
        if (sysctl.apply("user.max_user_namespaces").equals("0")) {
            return "User namespaces are disabled. Run `sysctl -w user.max_user_namespaces=15000` as root.";
        }
        if (sysctl.apply("kernel.unprivileged_userns_clone").equals("0")) {
            return "User namespaces are disabled. Run `sysctl -w kernel.unprivileged_userns_clone=1` as root.";
        }
        if (sysctl.apply("kernel.apparmor_restrict_unprivileged_userns").equals("1")) {
            return "AppArmor restricts user namespaces. Run Reins as an ordinary user and give bwrap a profile that allows"
                    + " `userns`, or run `sysctl -w kernel.apparmor_restrict_unprivileged_userns=0` as root.";
        }
        return "Namespaces are refused here, as in most containers. Run the launcher outside the container, let the"
                + " container make namespaces and mount /proc, or choose another provider.";
    }

    static String sysctl(String name) {
        try {
            return Files.readAllLines(Path.of("/proc/sys", name.replace('.', '/')))
                    .getFirst();
        } catch (IOException _) {
            return "";
        }
    }
}
