package dev.reins.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RequestValidator;
import dev.reins.schemas.StrictReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Request and configuration files. Unlike the API, they may leave the quotes off a number that is meant as text. */
public final class YamlFile {
    private static final int MAX_BYTES = 2 * RequestValidator.MAX_REQUEST_BYTES;
    private static final StrictReader YAML = new StrictReader("YAML", YAMLMapper.builder());
    private static final StrictReader JSON =
            new StrictReader("JSON", JsonMapper.builder(Json.MAPPER.getFactory().copy()));

    /** A control character, or a no-break space from a web page where a space would have a meaning. */
    private static final Pattern UNSEEN = Pattern.compile("(?m)[\\p{Cntrl}&&[^\\t\\r\\n]]|(?:^ *+|[:-])\\xA0");

    private YamlFile() {}

    public static <T> T read(Path file, Class<T> type) {
        return read(file, type, _ -> {});
    }

    /**
     * A file that holds nothing but comments reads as an empty object. Errors, those of the check too, start with the
     * file's name and the line of the field that they are about.
     */
    public static <T> T read(Path file, Class<T> type, Consumer<T> check) {
        var lines = new FieldLines();
        try {
            T value = parse(file, type, lines);
            lines.refuseOctal(value);
            check.accept(value);
            return value;
        } catch (Refusal refusal) {
            String message = String.valueOf(refusal.getMessage());
            throw new Refusal(
                    refusal.code(),
                    file + lines.lineOf(message).map(line -> ", line " + line).orElse("") + ": " + message);
        }
    }

    private static <T> T parse(Path file, Class<T> type, FieldLines lines) {
        try (InputStream in = Files.newInputStream(file)) {
            String text = decode(in.readNBytes(MAX_BYTES + 1));
            if (text.lines()
                    .map(String::strip)
                    .allMatch(line -> line.isEmpty() || line.startsWith("#") || line.equals("---"))) {
                return YAML.read(Json.object(), type);
            }
            // JSON may be indented with tabs, which YAML forbids.
            boolean json = file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
            lines.scan(json ? new JsonFactory() : new YAMLFactory(), text);
            try {
                return (json ? JSON : YAML).read(text, type);
            } catch (Refusal refusal) {
                throw new Refusal(
                        refusal.code(), String.valueOf(refusal.getMessage()).strip() + unseenCause(text));
            }
        } catch (NoSuchFileException _) {
            throw new Refusal(ErrorCode.INVALID_REQUEST, "There is no such file.");
        } catch (IOException e) {
            throw new Refusal(ErrorCode.INVALID_REQUEST, "It cannot be read: " + e);
        }
    }

    private static String unseenCause(String text) {
        Matcher unseen = UNSEEN.matcher(text);
        if (!unseen.find()) {
            return "";
        }
        int character = text.charAt(unseen.end() - 1);
        return "\nLine %d has the invisible character U+%04X, %s. Remove it, or type a plain space."
                .formatted(text.substring(0, unseen.end()).lines().count(), character, Character.getName(character));
    }

    private static String decode(byte[] content) throws IOException {
        if (content.length > MAX_BYTES) {
            throw new Refusal(ErrorCode.TOO_LARGE, "It is larger than 2 MiB. Put large files in a repository.");
        }
        try (Reader reader = new UnicodeReader(new ByteArrayInputStream(content))) {
            return reader.readAllAsString();
        } catch (CharacterCodingException _) {
            long line = 1
                    + new String(content, UTF_8)
                            .lines()
                            .takeWhile(text -> !text.contains("\uFFFD"))
                            .count();
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST, "Line %d is not UTF-8. Save the file as UTF-8.".formatted(line));
        }
    }
}
