package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/**
 * What one run of a thread leaves for the next. While the thread keeps it, it stands in the assignments topic, so that
 * no reaper removes the sandbox.
 *
 * @param sandbox the sandbox's name
 * @param workspace the fingerprint of the {@code workspace} section that was last applied to it
 * @param sessionUsage what the agent last reported of its whole session
 */
public record Heritage(
        String sandbox,
        String place,
        String workspace,
        RunRequest.@Nullable Source source,
        String harness,
        @Nullable String sessionId,
        @Nullable Usage sessionUsage) {
    private static final char KEY_MARK = '~';

    /** Its key in the assignments topic, which no run's key can equal. */
    public static byte[] key(ThreadKey thread) {
        return (KEY_MARK + thread.toString()).getBytes(UTF_8);
    }

    public static boolean isKey(byte[] key) {
        return key.length > 0 && key[0] == KEY_MARK;
    }
}
