package dev.reins.sandboxes.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.sandboxes.supervisor.Supervisor;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What take.sh tells of a box.
 *
 * @param root whether scripts can be root
 * @param guarded whether the image has the second user, and jobs run as the user who may call on it
 * @param base the directory of the spools and the fence
 * @param bundled the harnesses and programs that it has of Reins's own image
 * @param imageEnv the image's ENV, without what describes the provider's own shell
 */
record Facts(
        boolean root,
        boolean guarded,
        Script.Rise rise,
        String base,
        String user,
        String uid,
        String gid,
        String home,
        String workspace,
        String architecture,
        List<String> bundled,
        Map<String, String> imageEnv) {
    private static final String STANDARD_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
    private static final Pattern NOT_THE_IMAGES =
            Pattern.compile("(DAYTONA|SUDO)_.*|HOSTNAME|TERM|container|LOGNAME|MAIL|SHELL|SHLVL|(OLD)?PWD|_");

    static Facts of(Report report) {
        boolean root = Boolean.parseBoolean(fact(report, "root"));
        return new Facts(
                root,
                report.has("guarded"),
                root && !fact(report, "scripts_uid").equals("0") ? Script.Rise.SUDO : Script.Rise.NONE,
                fact(report, "base"),
                fact(report, "user"),
                fact(report, "uid"),
                fact(report, "gid"),
                fact(report, "home"),
                fact(report, "workspace"),
                fact(report, "architecture"),
                report.all("bundled"),
                imageEnv(new String(Base64.getDecoder().decode(fact(report, "environment")), UTF_8)));
    }

    String tools() {
        return root ? Tools.DIRECTORY : base + "/tools";
    }

    String spool(String job) {
        return base + "/jobs/" + Supervisor.checkedName(job);
    }

    Map<String, String> env(boolean asRoot) {
        var env = new HashMap<>(Map.of("PATH", STANDARD_PATH, "LANG", "C.UTF-8"));
        env.putAll(imageEnv);
        env.putAll(Map.of("HOME", asRoot ? "/root" : home, "USER", asRoot ? "root" : user, "TMPDIR", "/tmp"));
        if (asRoot) {
            // Package managers need the sbin directories, which a user's PATH may leave out.
            env.put("PATH", STANDARD_PATH + ":" + env.get("PATH"));
        }
        return env;
    }

    /** The words that make a script's command the user's. */
    List<String> asUser() {
        return root ? List.of("setpriv", "--reuid=" + uid, "--regid=" + gid, "--init-groups") : List.of();
    }

    private static String fact(Report report, String key) {
        return report.find(key).orElseThrow();
    }

    private static Map<String, String> imageEnv(String environ) {
        var env = new HashMap<String, String>();
        for (String variable : environ.split("\0", -1)) {
            String[] parts = variable.split("=", 2);
            if (parts.length == 2
                    && Supervisor.isVariable(parts[0])
                    && !NOT_THE_IMAGES.matcher(parts[0]).matches()) {
                env.put(parts[0], parts[1]);
            }
        }
        return env;
    }
}
