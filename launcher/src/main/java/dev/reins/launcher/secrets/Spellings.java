package dev.reins.launcher.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The forms in which agents and their tools print a secret. None spans lines, since output is masked by the line. */
final class Spellings {
    /** Masking anything shorter would garble ordinary output. */
    static final int MIN_BYTES = 4;

    private static final int MIN_LINE_CHARS = 8;
    /** Base64 tools wrap their lines, so a long encoding is also looked for in blocks. */
    private static final int BLOCK_CHARS = 12;

    private static final int WRAPPABLE_CHARS = 40;

    private Spellings() {}

    /** Those that may stand inside a JSON string. */
    static Set<String> asText(String secret) {
        Set<String> forms = new LinkedHashSet<>();
        for (String part : parts(secret)) {
            String escaped = jsonEscaped(part);
            forms.addAll(List.of(part, escaped, jsonEscaped(escaped), asciiOnly(escaped), escaped.replace("/", "\\/")));
        }
        forms.addAll(urlEncoded(secret));
        forms.add(HexFormat.of().formatHex(secret.getBytes(UTF_8)));
        for (String encoded : base64(secret.getBytes(UTF_8))) {
            forms.add(encoded);
            forms.add(encoded.replace('+', '-').replace('/', '_'));
        }
        forms.removeIf(form -> form.contains("\n") || form.getBytes(UTF_8).length < MIN_BYTES);
        return forms;
    }

    /** As the array of byte values in which Grok repeats a command's output. */
    static String asNumbers(String text) {
        var numbers = new StringJoiner(",");
        for (byte b : text.getBytes(UTF_8)) {
            numbers.add(Integer.toString(b & 0xFF));
        }
        return numbers.toString();
    }

    /** Encoders differ over the space, and Java's differs from RFC 3986 over the tilde and the asterisk. */
    private static List<String> urlEncoded(String secret) {
        String form = URLEncoder.encode(secret, UTF_8);
        return Stream.of(form, form.replace("%7E", "~").replace("*", "%2A"))
                .flatMap(encoded -> Stream.of(encoded, encoded.replace("+", "%20")))
                .toList();
    }

    static List<String> parts(String secret) {
        return Stream.concat(
                        Stream.of(secret, secret.strip()),
                        secret.lines().map(String::strip).filter(line -> line.length() >= MIN_LINE_CHARS))
                .toList();
    }

    /** The characters that depend on the secret alone, at each of the three places where it may fall in a longer text. */
    private static List<String> base64(byte[] secret) {
        List<String> forms = new ArrayList<>(List.of(Base64.getEncoder().encodeToString(secret)));
        for (int shift = 0; shift < 3; shift++) {
            byte[] shifted = new byte[shift + secret.length];
            System.arraycopy(secret, 0, shifted, shift, secret.length);
            String core = Base64.getEncoder()
                    .encodeToString(shifted)
                    .substring(Math.ceilDiv(shift * 8, 6), shifted.length * 8 / 6);
            forms.add(core);
            if (core.length() >= WRAPPABLE_CHARS) {
                for (int at = 0; at < core.length(); at += BLOCK_CHARS) {
                    int end = Math.min(core.length(), at + BLOCK_CHARS);
                    forms.add(core.substring(end - BLOCK_CHARS, end));
                }
            }
        }
        return forms;
    }

    private static String jsonEscaped(String text) {
        return new String(JsonStringEncoder.getInstance().quoteAsString(text));
    }

    private static String asciiOnly(String text) {
        return text.chars()
                .mapToObj(c -> c < 0x80 ? Character.toString(c) : "\\u%04x".formatted(c))
                .collect(Collectors.joining());
    }
}
