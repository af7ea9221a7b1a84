package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a thread leaves for the next. While the thread keeps it, it stands in the assignments topic, so that
 * no reaper removes its sandbox or its store.
 *
 * @param sandbox the sandbox's name; it and the place are absent if only the archive is left
 * @param workspace the fingerprint of the files, setup and skills that were last applied to it
 * @param settings the files in HOME that were written for an agent, and are still there
 * @param secrets the names of those that its runs have had, which its files and conversation may hold
 * @param conversation absent until an agent has run
 * @param image the one that the thread began with, as is the snapshot
 * @param recipe absent where the provider has no stores, as is the archive
 * @param commit the one that its next published commit is to follow; absent until a run has `publish`
 */
public record Heritage(
        @Nullable String sandbox,
        @Nullable String place,
        RunRequest.@Nullable Source source,
        String workspace,
        List<String> settings,
        List<String> secrets,
        @Nullable Conversation conversation,
        @Nullable String image,
        @Nullable String snapshot,
        @Nullable Recipe recipe,
        @Nullable Archive archive,
        @Nullable String commit) {
    private static final char KEY_MARK = '~';

    /**
     * The last agent's own.
     *
     * @param sessionId absent if it has stored none
     * @param instructions the fingerprint of those that it was last given
     * @param usage what the agent last reported, which for some covers the whole session
     */
    public record Conversation(
            String harness,
            @Nullable String sessionId,
            String instructions,
            @Nullable Usage usage) {}

    /**
     * What rebuilds the thread's dependencies in a new sandbox.
     *
     * @param env that of the run that gave the setup
     * @param tooLong whether something was not remembered, since heritages travel in heartbeats
     */
    public record Recipe(List<String> packages, List<String> setup, Map<String, String> env, boolean tooLong) {
        public static final Recipe NONE = new Recipe(List.of(), List.of(), Map.of(), false);
        private static final int MAX_BYTES = 16 * 1024;

        /** Packages add up, and a setup replaces the last. */
        public Recipe after(RunRequest request) {
            RunRequest.Workspace applied = request.workspace();
            List<String> all = Stream.concat(packages.stream(), applied.packages().stream())
                    .distinct()
                    .toList();
            Recipe next = applied.setup().isEmpty()
                    ? new Recipe(all, setup, env, tooLong)
                    : new Recipe(all, applied.setup(), request.env(), false);
            return Json.bytes(next).length <= MAX_BYTES ? next : new Recipe(packages, List.of(), Map.of(), true);
        }
    }

    /**
     * The thread's files and conversation as one run left them, in a store that outlives the sandbox.
     *
     * @param turn names its files. Negated for one that was saved as that turn began, to replace the sandbox
     * @param behind whether a later run has done work that it lacks
     * @param partial whether it lacks files that could not be read
     */
    public record Archive(
            String store,
            int turn,
            String runId,
            String sha256,
            boolean behind,
            boolean partial,
            String workspace,
            @Nullable Conversation conversation,
            @Nullable String commit) {
        public Archive withBehind(boolean isBehind) {
            return new Archive(store, turn, runId, sha256, isBehind, partial, workspace, conversation, commit);
        }

        /** The same run's work, saved again and whole. */
        public Archive savedAgain(int asTurn, String checksum) {
            return new Archive(store, asTurn, runId, checksum, false, false, workspace, conversation, commit);
        }
    }

    /** The name of the thread's store, which is that of its first sandbox. */
    public String store() {
        return archive != null ? archive.store() : requireNonNull(sandbox);
    }

    /** What is left of it without its sandbox. */
    public Heritage reducedTo(Archive saved) {
        return new Heritage(
                null,
                null,
                source,
                saved.workspace(),
                List.of(),
                secrets,
                saved.conversation(),
                image,
                snapshot,
                recipe,
                saved,
                saved.commit());
    }

    /** Its key in the assignments topic, which no run's key can equal. */
    public static byte[] key(ThreadKey thread) {
        return (KEY_MARK + thread.toString()).getBytes(UTF_8);
    }

    public static boolean isKey(byte[] key) {
        return key.length > 0 && key[0] == KEY_MARK;
    }
}
