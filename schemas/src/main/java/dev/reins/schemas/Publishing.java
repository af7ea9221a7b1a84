package dev.reins.schemas;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The defaults of a request's {@code publish}, and what makes it well formed. */
public final class Publishing {
    private static final String DEFAULT_AUTHOR = "Reins <reins@reins.invalid>";
    private static final int MAX_MESSAGE_CHARS = 65_536;
    private static final Pattern BRANCH = Pattern.compile("[\\w./+#@=,-]{1,200}");
    /** What git refuses in a branch, or would read as something else. */
    private static final Pattern BAD_BRANCH =
            Pattern.compile("^(-|/|refs/|HEAD$|@$)|(^|/)\\.|\\.\\.|//|\\.lock(/|$)|[./]$");

    private static final Pattern AUTHOR = Pattern.compile("[^<>\\p{Cc} ][^<>\\p{Cc}]{0,255} <[^<>\\p{Cc} ]{1,256}>");

    private Publishing() {}

    public static String branch(RunRequest request) {
        String asked = requireNonNull(request.publish()).branch();
        return asked != null ? asked : "reins/" + requireNonNullElse(request.threadId(), "" + request.runId());
    }

    public static String author(RunRequest request) {
        return requireNonNullElse(requireNonNull(request.publish()).author(), DEFAULT_AUTHOR);
    }

    /** With the line ends that git writes, and none after the last line. */
    public static String message(RunRequest request) {
        String asked = requireNonNull(request.publish()).message();
        return asked == null
                ? "Apply the changes of run " + request.runId()
                : asked.replaceFirst("^\\uFEFF", "").replace("\r\n", "\n").strip();
    }

    /** @param source the request's, or its thread's */
    public static @Nullable String tokenSecret(RunRequest.Publish publish, RunRequest.@Nullable Source source) {
        return publish.tokenSecret() != null || source == null ? publish.tokenSecret() : source.tokenSecret();
    }

    /** Where the branch goes. Refuses a source that cannot be pushed to. */
    public static String url(RunRequest.@Nullable Source source) {
        if (source == null) {
            throw Field.invalid("publish", "needs a `workspace.source` to push to");
        }
        if (RepositoryUrl.parse("workspace.source.url", source.url()) instanceof RepositoryUrl.Remote(String url)
                && url.matches("https?://[^?#]+")) {
            return url;
        }
        throw Field.invalid(
                "publish",
                "needs an https or http URL with no query as `workspace.source.url`. A host path is never written to: apply the run's patch there instead");
    }

    public static Refusal tokenInReach(String where) {
        return Field.invalid(
                "publish",
                "has a token that is also in %s, where the agent could get it. Give `publish.tokenSecret` a token of its own"
                        .formatted(where));
    }

    static void check(RunRequest request, RunRequest.Publish publish) {
        RunRequest.Source source = request.workspace().source();
        // A thread's later run may leave the source out.
        if (source != null || request.threadId() == null) {
            url(source);
        }
        String branch = branch(request);
        if (!BRANCH.matcher(branch).matches() || BAD_BRANCH.matcher(branch).find()) {
            throw Field.invalid(
                    "publish.branch",
                    publish.branch() == null
                            ? "is required, since the run's or thread's id makes no valid branch name"
                            : "must be a branch name that git allows, such as agent/fix-1, of up to 200 ASCII letters, digits and ._/+#@=,- and without refs/heads/");
        }
        if (!AUTHOR.matcher(author(request)).matches()) {
            throw Field.invalid("publish.author", "must have the form Name <address>, on one line");
        }
        String message = message(request);
        if (message.isEmpty() || message.length() > MAX_MESSAGE_CHARS || message.indexOf('\0') >= 0) {
            throw Field.invalid(
                    "publish.message", "must be 1 to %d characters, with no NUL".formatted(MAX_MESSAGE_CHARS));
        }
        String token = tokenSecret(publish, source);
        if (token != null && request.secretVariables().contains(token)) {
            throw tokenInReach("`secrets` or an MCP server's `headerSecrets`");
        }
    }
}
