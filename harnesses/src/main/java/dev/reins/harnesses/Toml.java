package dev.reins.harnesses;

import java.util.HexFormat;

/** For agents' configuration files. */
public final class Toml {
    private Toml() {}

    /** A TOML basic string. Unlike JSON's, it may hold neither a raw DEL nor half a surrogate pair. */
    public static String quote(String text) {
        var quoted = new StringBuilder("\"");
        text.codePoints().forEach(point -> {
            if (point == '"' || point == '\\') {
                quoted.append('\\').appendCodePoint(point);
            } else if (Character.isISOControl(point)) {
                quoted.append("\\u").append(HexFormat.of().toHexDigits((char) point));
            } else {
                quoted.appendCodePoint(Character.getType(point) == Character.SURROGATE ? 0xFFFD : point);
            }
        });
        return quoted.append('"').toString();
    }
}
