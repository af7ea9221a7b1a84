package dev.reins.gateway;

import dev.reins.schemas.UrlText;
import io.vertx.core.http.MimeMapping;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells browsers what an agent's file is, such that nothing in it runs in the gateway's origin. */
final class ArtifactHeaders {
    private static final String TEXT = "text/plain; charset=utf-8";
    private static final String PDF = "application/pdf";

    /** With scripts and style sheets, which as text no page can load. */
    private static final Set<String> TEXT_EXTENSIONS =
            Set.of("txt", "log", "md", "diff", "patch", "yaml", "yml", "js", "mjs", "css");

    private static final Pattern PASSIVE = Pattern.compile(
            "image/(png|jpeg|gif|webp|avif)|(video|audio)/[\\w.-]+|text/plain.*|application/(pdf|json)");
    private static final String SANDBOX =
            "sandbox; default-src 'none'; img-src 'self' data:; media-src 'self'; style-src 'unsafe-inline'";

    private ArtifactHeaders() {}

    static Map<String, String> of(String path) {
        String name = path.substring(path.lastIndexOf('/') + 1);
        String type = typeOf(name);
        return Map.of(
                "Content-Type",
                type,
                "Content-Disposition",
                "%s; filename*=UTF-8''%s"
                        .formatted(PASSIVE.matcher(type).matches() ? "inline" : "attachment", UrlText.escape(name)),
                "X-Content-Type-Options",
                "nosniff",
                // A sandboxed document may use no plugin, and a browser's PDF viewer counts as one.
                "Content-Security-Policy",
                type.equals(PDF) ? "script-src 'none'" : SANDBOX,
                "Referrer-Policy",
                "no-referrer");
    }

    private static String typeOf(String name) {
        String extension =
                name.contains(".") ? name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT) : "";
        String known = MimeMapping.mimeTypeForExtension(extension);
        if (TEXT_EXTENSIONS.contains(extension) || (known != null && known.matches(".*(script|/plain)"))) {
            return TEXT;
        }
        return known == null ? "application/octet-stream" : known;
    }
}
