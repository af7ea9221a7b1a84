package dev.reins.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Json;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.RequestValidator;
import dev.reins.schemas.StrictReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;

/** Request and configuration files. */
public final class YamlFile {
    private static final int MAX_BYTES = 2 * RequestValidator.MAX_REQUEST_BYTES;
    private static final StrictReader YAML = new StrictReader("YAML", YAMLMapper.builder());

    private YamlFile() {}

    /** A file that holds nothing but comments reads as an empty object. Errors start with the file's name. */
    public static <T> T read(Path file, Class<T> type) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] content = in.readNBytes(MAX_BYTES + 1);
            if (content.length > MAX_BYTES) {
                throw new Refusal(ErrorCode.TOO_LARGE, "It is larger than 2 MiB. Put large files in a repository.");
            }
            String text = new String(content, UTF_8).replaceFirst("^\\uFEFF", "");
            if (text.lines()
                    .map(String::strip)
                    .allMatch(line -> line.isEmpty() || line.startsWith("#") || line.equals("---"))) {
                return YAML.read(Json.object(), type);
            }
            // JSON may be indented with tabs, which YAML forbids.
            if (file.toString().toLowerCase(Locale.ROOT).endsWith(".json")) {
                return StrictReader.JSON.read(content, type);
            }
            refuseAliases(content);
            return YAML.read(content, type);
        } catch (IOException e) {
            throw new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "%s: %s"
                            .formatted(
                                    file,
                                    e instanceof NoSuchFileException
                                            ? "There is no such file."
                                            : "It cannot be read: " + e));
        } catch (Refusal refusal) {
            throw new Refusal(refusal.code(), file + ": " + refusal.getMessage());
        }
    }

    /** Jackson would read an alias as its anchor's name. */
    private static void refuseAliases(byte[] content) throws IOException {
        try (YAMLParser parser = new YAMLFactory().createParser(content)) {
            while (parser.nextToken() != null) {
                if (parser.isCurrentAlias()) {
                    throw new Refusal(
                            ErrorCode.INVALID_REQUEST,
                            "Line %d has a YAML alias, which is not supported. Write the value out, or quote text that starts with *."
                                    .formatted(parser.currentTokenLocation().getLineNr()));
                }
            }
        } catch (JsonProcessingException _) {
            // Reading it reports the fault, with its place.
        }
    }
}
