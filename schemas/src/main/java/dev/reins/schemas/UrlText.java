package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;

/** Percent-encoding that leaves only RFC 3986's unreserved characters. */
public final class UrlText {
    private UrlText() {}

    public static String escape(String text) {
        return URLEncoder.encode(text, UTF_8)
                .replace("+", "%20")
                .replace("*", "%2A")
                .replace("%7E", "~");
    }

    /** Keeps the slashes. */
    public static String escapePath(String path) {
        return escape(path).replace("%2F", "/");
    }
}
