package dev.reins.launcher.source;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Runs one of our git scripts on the launcher, under none of this machine's configuration. It is for a token that is
 * needed after a setup or an agent has had the sandbox, whose git they may have replaced or configured.
 */
public final class TokenScript {
    private TokenScript() {}

    /**
     * @param token the script's secret variables
     * @return what it printed
     */
    public static byte[] run(List<String> argv, Map<String, String> token, Path scratch, TimeLimit limit, String remedy)
            throws IOException, InterruptedException {
        var program = new ProcessBuilder(argv).directory(scratch.toFile());
        Map<String, String> env = program.environment();
        env.keySet().removeIf(name -> !name.equals("PATH") && !RemoteBranch.NETWORK_VARIABLES.contains(name));
        env.putAll(
                Map.of("HOME", scratch.toString(), "GIT_CONFIG_NOSYSTEM", "1", "GIT_ALLOW_PROTOCOL", "http:https:git"));
        env.putAll(token);
        HostCommand result = HostCommand.run(program, new byte[0], limit, "Install sh and git on the launcher.");
        if (result.status() != 0) {
            throw new IOException("%s\n%s".formatted(remedy, result.stderr()));
        }
        return result.stdout();
    }
}
