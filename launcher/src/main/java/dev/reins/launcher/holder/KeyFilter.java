package dev.reins.launcher.holder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/** Takes the key out of a stream. It holds back only an end that could be the key's start, so never a whole event. */
final class KeyFilter {
    /** A shorter key is likely a word, such as "local", which the model must be free to write. */
    static final int MIN_KEY_CHARS = 16;

    private final @Nullable String key;
    private String held = "";

    KeyFilter(@Nullable String key) {
        this.key = key != null && key.length() >= MIN_KEY_CHARS ? key : null;
    }

    byte[] pass(byte[] bytes) {
        if (key == null) {
            return bytes;
        }
        String text = (held + new String(bytes, ISO_8859_1)).replace(key, "***");
        int cut = Math.max(0, text.length() - key.length() + 1);
        while (!text.regionMatches(cut, key, 0, text.length() - cut)) {
            cut++;
        }
        held = text.substring(cut);
        return text.substring(0, cut).getBytes(ISO_8859_1);
    }

    byte[] rest() {
        return held.getBytes(ISO_8859_1);
    }
}
