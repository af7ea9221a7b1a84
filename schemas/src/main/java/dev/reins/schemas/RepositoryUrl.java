package dev.reins.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Locale;

/** What a request's {@code url} names. */
public sealed interface RepositoryUrl {
    /** An absolute path on the launcher's host. */
    record OnHost(String path) implements RepositoryUrl {}

    record Remote(String url) implements RepositoryUrl {}

    static RepositoryUrl parse(String field, String url) {
        if (url.length() > 4096 || url.chars().anyMatch(Character::isISOControl)) {
            throw Field.invalid(field, "must be at most 4096 characters on one line");
        } else if (url.startsWith("/")) {
            return new OnHost(url);
        } else if (url.matches("(?is)file:///.*")) {
            return parse(field, percentDecoded(field, url.substring("file://".length())));
        } else if (url.matches("(?is)(https?|git)://[^/]*@.*")) {
            throw Field.invalid(
                    field,
                    "must not hold credentials, which would be stored with the request. Name the token in `tokenSecret`");
        } else if (url.matches("(?i)(https?|git)://\\S+")) {
            int scheme = url.indexOf(':');
            return new Remote(url.substring(0, scheme).toLowerCase(Locale.ROOT) + url.substring(scheme));
        } else if (url.matches("\\w[\\w-]*/[\\w.-]+")) {
            return new Remote("https://github.com/" + url);
        }
        throw Field.invalid(
                field, "must be an https URL, owner/repo for GitHub, or an absolute path. Sandboxes have no SSH keys");
    }

    private static String percentDecoded(String field, String path) {
        try {
            return URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw Field.invalid(
                    field, "has a % that starts no escape. Write it as %25, or give the path without file://");
        }
    }
}
