package dev.reins.launcher.run;

import java.util.Optional;
import java.util.regex.Pattern;

/** Better remedies for the setup failures that come from what an image lacks. */
final class SetupHints {
    private static final String NO_GIT = "git is not installed in the sandbox.";

    /** What apt, dpkg, apk and dnf say to a user who is not root, or where their files cannot be written. */
    private static final Pattern MANAGER_REFUSED = Pattern.compile(
            "^E: .*/var/(lib|cache)/(apt|dpkg).*(Permission denied|Read-only file system|No such file or directory)"
                    + "|^E: .*are you root\\?|superuser privilege|^ERROR: Unable to (lock database|open log): Permission denied",
            Pattern.MULTILINE);

    private SetupHints() {}

    /** @param output the last lines of the job that failed */
    static Optional<String> remedy(String output, boolean canInstall) {
        if (output.contains(NO_GIT)) {
            return Optional.of(
                    canInstall
                            ? "Add git and ca-certificates to workspace.packages, which are installed before any clone."
                            : "Install git on the launcher's host.");
        } else if (MANAGER_REFUSED.matcher(output).find()) {
            return Optional.of(
                    canInstall
                            ? "Setup does not run as root. Name the packages in workspace.packages instead, which needs no sudo."
                            : "This provider cannot install system packages. Install them on the launcher's host, or name them in workspace.packages on the docker or daytona provider.");
        }
        return Optional.empty();
    }
}
