package dev.reins.sandboxes;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A command to run in a sandbox's workspace.
 *
 * @param env added to a minimal environment (PATH, HOME, USER, LANG, TMPDIR), which it overrides
 * @param secrets more variables, which travel on the supervisor's stdin and are never in a file or an argument
 * @param stdin what the command reads first; it is kept in a file, as messages are
 * @param interactive whether stdin then stays open for {@link Job#send}
 * @param tools host directories that the command sees read-only, each at {@link Sandbox#toolPath}
 * @param maxOutputBytes the bound on each of stdout and stderr, rounded up to a multiple of 512; a job that passes it is ended
 * @param stopGrace the time between TERM and KILL
 */
public record JobSpec(
        List<String> argv,
        Map<String, String> env,
        Map<String, String> secrets,
        byte[] stdin,
        boolean interactive,
        List<Path> tools,
        long maxOutputBytes,
        Duration stopGrace,
        Restraints restraints) {

    public JobSpec reaching(List<Destination> allowed) {
        return new JobSpec(
                argv,
                env,
                secrets,
                stdin,
                interactive,
                tools,
                maxOutputBytes,
                stopGrace,
                new Restraints(
                        restraints.readOnlyWorkspace(),
                        restraints.etcFiles(),
                        restraints.deskFiles(),
                        restraints.asRoot(),
                        allowed));
    }

    @Override
    public String toString() {
        return "JobSpec" + argv;
    }
}
