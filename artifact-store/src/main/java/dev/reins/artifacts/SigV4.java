package dev.reins.artifacts;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.Sha256;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** AWS Signature Version 4, for S3. */
final class SigV4 {
    private static final String ALGORITHM = "AWS4-HMAC-SHA256";
    private static final String SIGNED = "host;x-amz-content-sha256;x-amz-date";
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'").withZone(ZoneOffset.UTC);

    private SigV4() {}

    /** @param url with its path and query in canonical form */
    static Map<String, String> headers(S3Bucket bucket, String method, URI url, String bodySha256, Instant now) {
        String time = TIME.format(now);
        List<String> scope = List.of(time.substring(0, 8), bucket.region(), "s3", "aws4_request");
        String request = String.join(
                "\n",
                method,
                url.getRawPath(),
                Objects.requireNonNullElse(url.getRawQuery(), ""),
                "host:" + host(url),
                "x-amz-content-sha256:" + bodySha256,
                "x-amz-date:" + time,
                "",
                SIGNED,
                bodySha256);
        byte[] key = ("AWS4" + bucket.secretKey().get()).getBytes(UTF_8);
        for (String part : scope) {
            key = hmac(key, part);
        }
        byte[] signature = hmac(
                key, String.join("\n", ALGORITHM, time, String.join("/", scope), Sha256.hex(request.getBytes(UTF_8))));
        return Map.of(
                "x-amz-content-sha256", bodySha256,
                "x-amz-date", time,
                "Authorization",
                        "%s Credential=%s/%s,SignedHeaders=%s,Signature=%s"
                                .formatted(
                                        ALGORITHM,
                                        bucket.accessKey().get(),
                                        String.join("/", scope),
                                        SIGNED,
                                        HexFormat.of().formatHex(signature)));
    }

    /** As the JDK's client sends it: without the scheme's own port. */
    private static String host(URI url) {
        int usual = url.getScheme().equals("https") ? 443 : 80;
        return url.getHost() + (url.getPort() < 0 || url.getPort() == usual ? "" : ":" + url.getPort());
    }

    private static byte[] hmac(byte[] key, String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
            return mac.doFinal(text.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has HmacSHA256", e);
        }
    }
}
