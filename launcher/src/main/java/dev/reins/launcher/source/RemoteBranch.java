package dev.reins.launcher.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A branch at an http or https URL, reached from a {@link ScratchRepository}. The token goes to that URL alone. */
public final class RemoteBranch {
    static final List<String> NETWORK_VARIABLES =
            List.of("http_proxy", "https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY", "GIT_SSL_CAINFO");
    /** How many commits others may add to ours before it is no longer recognised. */
    private static final int SEARCH_DEPTH = 100;

    private static final Pattern DENIED = Pattern.compile("could not read Username|(error:|HTTP) 40[13]");
    private static final Pattern REDIRECTED = Pattern.compile("(error:|HTTP) 30\\d");
    private static final Pattern REFUSED =
            Pattern.compile("(error:|HTTP) 4(?!08|29)\\d\\d|not our ref|unadvertised object|declined");
    private static final Pattern PASSING = Pattern.compile(
            "(error:|HTTP) (5\\d\\d|408|429)|Could not resolve|Failed to connect|Couldn't connect|Connection reset|timed out"
                    + "|too slow|Empty reply|early EOF|hung up|unexpected disconnect|RPC failed|non-properly terminated|\\.lock': File exists");

    private final Git git;
    private final String url;
    private final String name;
    private final String ref;

    /** A failure that another try may not meet. */
    public static final class Unavailable extends IOException {
        private static final long serialVersionUID = 1;

        Unavailable(String said) {
            super(said);
        }
    }

    public RemoteBranch(ScratchRepository repository, String url, String name, @Nullable String token) {
        this.url = url;
        this.name = name;
        this.ref = "refs/heads/" + name;
        Map<String, String> env = new HashMap<>(System.getenv());
        env.keySet().retainAll(NETWORK_VARIABLES);
        env.put("GIT_ALLOW_PROTOCOL", url.substring(0, url.indexOf(':')));
        env.put("GIT_TERMINAL_PROMPT", "0");
        Map<String, String> settings = new HashMap<>(Map.of(
                "http.followRedirects", "false",
                // Also ends a push whose launcher has died.
                "http.lowSpeedLimit", "1",
                "http.lowSpeedTime", "120",
                "maintenance.auto", "false"));
        if (token != null) {
            settings.put(
                    "http.extraHeader",
                    "Authorization: Basic "
                            + Base64.getEncoder().encodeToString(("x-access-token:" + token).getBytes(UTF_8)));
        }
        int count = 0;
        for (var setting : settings.entrySet()) {
            env.put("GIT_CONFIG_KEY_" + count, setting.getKey());
            env.put("GIT_CONFIG_VALUE_" + count++, setting.getValue());
        }
        env.put("GIT_CONFIG_COUNT", Integer.toString(count));
        this.git = repository.git(env);
    }

    /** Empty if there is no such branch. */
    public Optional<String> tip() throws IOException, InterruptedException {
        return call("ls-remote", "--", url, ref)
                .lines()
                .filter(line -> line.endsWith("\t" + ref))
                .map(line -> line.substring(0, line.indexOf('\t')))
                .findFirst();
    }

    /** Whether the commit is the tip, or others have built on it. */
    public boolean holds(String commit) throws IOException, InterruptedException {
        Optional<String> tip = tip();
        if (tip.isEmpty() || tip.get().equals(commit)) {
            return tip.isPresent();
        }
        fetch(tip.get(), SEARCH_DEPTH);
        return git.run("rev-list", tip.get()).lines().anyMatch(commit::equals);
    }

    /** Any commit of the repository, without its history. */
    public void fetch(String commit) throws IOException, InterruptedException {
        fetch(commit, 1);
    }

    private void fetch(String commit, int depth) throws IOException, InterruptedException {
        call("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--depth=" + depth, "--", url, commit);
    }

    /** Never forced. */
    public void push(String commit) throws IOException, InterruptedException {
        call("push", "--quiet", "--", url, commit + ":" + ref);
    }

    private String call(String... arguments) throws IOException, InterruptedException {
        HostCommand result = git.execute("", arguments);
        if (result.status() == 0) {
            return new String(result.stdout(), ISO_8859_1);
        }
        String said = result.stderr();
        String remedy;
        if (DENIED.matcher(said).find()) {
            remedy = "Name a token that may write to it in publish.tokenSecret.";
        } else if (REDIRECTED.matcher(said).find()) {
            remedy = "It redirects, and a token never follows. Give the final URL, which often ends in .git.";
        } else if (!REFUSED.matcher(said).find() && PASSING.matcher(said).find()) {
            throw new Unavailable(said);
        } else {
            remedy = "Check that it still has the commit that the work began from, and that its rules allow this push.";
        }
        throw new Refusal(
                ErrorCode.PUBLISH_FAILED,
                "Cannot push %s to %s. %s\ngit %s said: %s".formatted(name, url, remedy, arguments[0], said));
    }
}
