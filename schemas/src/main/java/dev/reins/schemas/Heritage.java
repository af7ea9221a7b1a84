package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a thread leaves for the next. While the thread keeps it, it stands in the assignments topic, so that
 * no reaper removes the sandbox.
 *
 * @param sandbox the sandbox's name
 * @param workspace the fingerprint of the files, setup and skills that were last applied to it
 * @param settings the files in HOME that were written for an agent, and are still there
 * @param secrets the names of those that its runs have had, which its files and conversation may hold
 * @param conversation absent until an agent has run
 */
public record Heritage(
        String sandbox,
        String place,
        RunRequest.@Nullable Source source,
        String workspace,
        List<String> settings,
        List<String> secrets,
        @Nullable Conversation conversation) {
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

    /** Its key in the assignments topic, which no run's key can equal. */
    public static byte[] key(ThreadKey thread) {
        return (KEY_MARK + thread.toString()).getBytes(UTF_8);
    }

    public static boolean isKey(byte[] key) {
        return key.length > 0 && key[0] == KEY_MARK;
    }
}
