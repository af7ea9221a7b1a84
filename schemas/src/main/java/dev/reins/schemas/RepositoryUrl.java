package dev.reins.schemas;

import java.util.Locale;

/** What a request's {@code url} names. */
public sealed interface RepositoryUrl {
    /** An absolute path on the launcher's host. */
    record OnHost(String path) implements RepositoryUrl {}

    record Remote(String url) implements RepositoryUrl {}

    static RepositoryUrl parse(String field, String url) {
        if (url.length() > 4096 || url.chars().anyMatch(Character::isISOControl)) {
            throw Field.invalid(field, "must be at most 4096 characters on one line");
        } else if (url.startsWith("/") || url.startsWith("file:///")) {
            return new OnHost(url.replaceFirst("^file://", ""));
        } else if (url.matches("(?i)https?://[^/]*@.*")) {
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
}
